package safetensors

import (
	"fmt"
	"math"
)

// Coded is a weight as a file holds it.
type Coded struct {
	*Storage
	Data          []byte    // of the tensor that has the weight's name
	Scales, Zeros []float32 // in ScaleShape; nil where the storage has none
}

// slot is where a file keeps one element of a weight.
type slot struct{ element, group, offset, shift int }

// eachSlot visits the elements of an integer type, in row-major order.
func (s *Storage) eachSlot(visit func(slot)) {
	c, run := s.Type.Coding(), s.Run()
	inner, runBytes := elementsOf(s.Shape[s.Along+1:]), run/c.PerByte()
	channels, perChannel := 1, 1
	if s.Axis != NoAxis {
		channels = s.Shape[s.Axis]
		perChannel = elementsOf(s.Shape[s.Axis+1:])
	}
	blocks := s.Shape[s.Along] / run
	channelStep, blockStep := blocks, 1
	if s.Axis > s.Along {
		channelStep, blockStep = 1, channels
	}
	element, channel, leftInChannel := 0, 0, perChannel
	for nthRun := range elementsOf(s.Shape[:s.Along]) * blocks {
		firstGroup := nthRun % blocks * blockStep
		for shift := 0; shift < 8; shift += c.Bits {
			for i := range runBytes * inner {
				visit(slot{element, firstGroup + channel*channelStep, nthRun*runBytes*inner + i, shift})
				element++
				leftInChannel--
				if leftInChannel == 0 {
					channel = (channel + 1) % channels
					leftInChannel = perChannel
				}
			}
		}
	}
}

func (c *Coding) get(data []byte, at slot) int {
	if c.Bits == 8 {
		return int(int8(data[at.offset]))
	}
	return c.Least + c.Stride*int(data[at.offset]>>at.shift&(1<<c.Bits-1))
}

// put needs the bits to be clear.
func (c *Coding) put(data []byte, at slot, code int) {
	if c.Bits < 8 {
		code = (code - c.Least) / c.Stride
	}
	data[at.offset] |= byte(code) << at.shift
}

func (c Coded) zero(group int) float32 {
	if c.Zeros == nil {
		return 0
	}
	return c.Zeros[group]
}

// Decode fills in the weight's elements.
func (c Coded) Decode(into []float32) {
	coding := c.Type.Coding()
	if !c.Type.IsInteger() {
		Tensor{DType: coding.DType, Data: c.Data}.Floats(into)
		return
	}
	c.eachSlot(func(at slot) {
		into[at.element] = (float32(coding.get(c.Data, at)) - c.zero(at.group)) * c.Scales[at.group]
	})
}

// Codes returns the code of each element of an integer type.
func (c Coded) Codes() []int8 {
	coding, codes := c.Type.Coding(), make([]int8, elementsOf(c.Shape))
	c.eachSlot(func(at slot) { codes[at.element] = int8(coding.get(c.Data, at)) })
	return codes
}

// Wrap returns a weight of an integer type whose codes exist, one for each element.
// Unsigned codes become signed without loss: take 128, or 8, from them and from their zero points.
func (s *Storage) Wrap(codes []int8, scales, zeros []float32) (Coded, error) {
	if err := s.Check(); err != nil {
		return Coded{}, err
	}
	coding, groups := s.Type.Coding(), elementsOf(s.ScaleShape())
	zerosFit := !s.HasZeros && zeros == nil || s.HasZeros && len(zeros) == groups
	if !s.Type.IsInteger() || len(codes) != elementsOf(s.Shape) || len(scales) != groups || !zerosFit {
		return Coded{}, fmt.Errorf("%d codes, %d scales and %d zero points do not make %s", len(codes), len(scales), len(zeros), s.describe())
	}
	if err := s.checkZeros(zeros); err != nil {
		return Coded{}, err
	}
	least, greatest := s.Range()
	for i, code := range codes {
		if int(code) < least || int(code) > greatest || (int(code)-least)%coding.Stride != 0 {
			return Coded{}, fmt.Errorf("element %d has the code %d, which %s has not", i, code, s.describe())
		}
	}
	c := Coded{s, make([]byte, s.Bytes()), scales, zeros}
	s.eachSlot(func(at slot) { coding.put(c.Data, at, int(codes[at.element])) })
	return c, nil
}

// checkZeros returns an error for a zero point of int8 that is not itself a byte, as exact products need.
func (s *Storage) checkZeros(zeros []float32) error {
	for _, zero := range zeros {
		if zero != float32(int8(zero)) && s.Type.IsByte() {
			return fmt.Errorf("the zero point %v is not an int8", zero)
		}
	}
	return nil
}

// checkCodes returns an error for a code that the description rules out, on which a kernel might saturate.
func (c Coded) checkCodes() (err error) {
	coding := c.Type.Coding()
	least, greatest := c.Range()
	allBitsAreCodes := (greatest-least)/coding.Stride+1 == 1<<coding.Bits
	if allBitsAreCodes || coding.Bits == 8 && greatest == ShortLimit && areShort(c.Data) {
		return nil
	}
	c.eachSlot(func(at slot) {
		if code := coding.get(c.Data, at); err == nil && (code < least || code > greatest) {
			err = fmt.Errorf("element %d has the code %d, which is not from %d to %d", at.element, code, least, greatest)
		}
	})
	return err
}

// areShort is a loop of its own, since every load waits for it.
func areShort(codes []byte) bool {
	for _, code := range codes {
		if code+ShortLimit > 2*ShortLimit {
			return false
		}
	}
	return true
}

// Tensors returns what a file holds for the weight.
func (c Coded) Tensors(name string) []Tensor {
	tensors := []Tensor{c.tensor(name, c.Data)}
	if c.Scales != nil {
		tensors = append(tensors, FromFloats(name+ScaleSuffix, c.ScaleShape(), c.Scales))
	}
	if c.Zeros != nil {
		tensors = append(tensors, FromFloats(name+ZeroSuffix, c.ScaleShape(), c.Zeros))
	}
	return tensors
}

func (s *Storage) tensor(name string, data []byte) Tensor {
	return Tensor{name, s.Type.Coding().DType, s.CodeShape(), data}
}

// Round overwrites Data with the nearest codes to some elements, under the scales and zero points as they are.
// An integer rounds a tie upwards, and a float to even. It allocates nothing.
func (c Coded) Round(values []float32) {
	coding := c.Type.Coding()
	if !c.Type.IsInteger() {
		coding.DType.putFloats(c.Data, values)
		return
	}
	levels := LevelsOf[float32](c.Storage)
	clear(c.Data)
	c.eachSlot(func(at slot) {
		steps := values[at.element] / c.Scales[at.group]
		if math.IsNaN(float64(steps)) {
			steps = 0
		}
		coding.put(c.Data, at, int(levels.Nearest(steps, c.zero(at.group))))
	})
}

// Encode rounds a weight's elements, with scales that it chooses. The description must pass Check.
func (s *Storage) Encode(values []float32) Coded {
	c := Coded{Storage: s, Data: make([]byte, s.Bytes())}
	if s.Type.IsInteger() {
		c.Scales, c.Zeros = s.ChooseScales(values)
	}
	c.Round(values)
	return c
}

// ChooseScales returns scales and zero points with which no element is cut off. Types of under 4 bits
// would then round most elements to 0, or all to the greatest, so their scale is the mean magnitude.
func (s *Storage) ChooseScales(values []float32) (scales, zeros []float32) {
	groups := elementsOf(s.ScaleShape())
	low := make([]float64, groups)
	high := make([]float64, groups)
	total := make([]float64, groups)
	s.eachSlot(func(at slot) {
		value := float64(values[at.element])
		low[at.group] = min(low[at.group], value)
		high[at.group] = max(high[at.group], value)
		total[at.group] += math.Abs(value)
	})
	scales = make([]float32, groups)
	if s.HasZeros {
		zeros = make([]float32, groups)
	}
	least, greatest := s.Range()
	for i := range scales {
		switch {
		case s.Type.Coding().Bits < 4:
			scales[i] = float32(total[i] / float64(len(values)/groups))
		case s.HasZeros && high[i] > low[i]:
			scales[i] = float32((high[i] - low[i]) / float64(greatest-least))
			zeros[i] = float32(float64(least) - math.Round(float64(greatest-least)*low[i]/(high[i]-low[i])))
		default:
			scales[i] = float32(max(high[i], -low[i]) / float64(greatest))
		}
	}
	return scales, zeros
}
