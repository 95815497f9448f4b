package ir

// IsLabel reports whether v is a target without which an example is only unlabelled, and not faulty.
func (v *Variable) IsLabel() bool {
	return v.Role == Target && !v.MayBeMissing && !v.Shape.Varies() && v.Shape.Example().Len() == 1
}

// IsText reports whether v is a run of bytes whose length each example chooses.
func (v *Variable) IsText() bool { return v.IsByte && len(v.Shape.Example()) == 1 && v.Shape.Varies() }
