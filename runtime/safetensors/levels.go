package safetensors

// Levels is the codes that a weight may take, as numbers to round with. They are evenly spaced, and have positions from 0 to Last.
type Levels[F float32 | float64] struct {
	Least, Stride, Last F

	// A number, plus Offset, times PerStride has the position of its nearest code as its whole part.
	Offset, PerStride F
}

// LevelsOf returns those of a weight of an integer type.
func LevelsOf[F float32 | float64](s *Storage) Levels[F] {
	least, greatest := s.Range()
	stride := F(s.Type.Coding().Stride)
	return Levels[F]{
		Least: F(least), Stride: stride, Last: F(greatest-least) / stride,
		Offset: stride/2 - F(least), PerStride: 1 / stride,
	}
}

// Nearest returns the code for an element that is so many of its scale's steps from a zero point. A tie goes upwards.
// Training needs the same in its kernels, so the compiler spells it in the IR too, and a test holds that to this.
func (l *Levels[F]) Nearest(steps, zero F) F {
	position := (steps + (zero + l.Offset)) * l.PerStride
	switch {
	case position < 0:
		return l.Least
	case position > l.Last:
		return l.Least + l.Stride*l.Last
	}
	return l.Least + l.Stride*F(int(position))
}
