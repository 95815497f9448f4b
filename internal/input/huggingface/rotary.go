package huggingface

import (
	"maps"
	"math"
	"slices"
)

// rotation is one kind of rotary positions, with its parameters.
type rotation struct {
	frequencies code
	factor      float64 // of the queries and of the keys
	positions   int     // that it serves
}

// rope is what all kinds start from.
type rope struct {
	*settings
	base      code
	positions int // max_position_embeddings
	original  int // the context before it was stretched
}

var rotations = map[string]func(rope) rotation{
	"default":  plainRotation,
	"linear":   linearRotation,
	"dynamic":  dynamicRotation,
	"llama3":   llama3Rotation,
	"yarn":     yarnRotation,
	"longrope": longRotation,
}

// readRotary returns how many positions the model serves.
func readRotary(c *constants, positions int) int {
	key := "rope_parameters"
	if c.config.has("rope_scaling") { // its name before transformers 5
		key = "rope_scaling"
	}
	s := c.config.object(key)
	r := rope{
		settings:  s,
		base:      spell(s.positive("rope_theta", c.config.positive("rope_theta", 10000))),
		positions: positions,
		original:  c.config.size("original_max_position_embeddings", s.size("original_max_position_embeddings", positions)),
	}
	only(c.config, "partial_rotary_factor", 1.0)
	only(s, "partial_rotary_factor", 1.0)
	key = "type"
	if s.has("rope_type") {
		key = "rope_type"
	}
	s.pass("type", "finetuned")
	known := len(*s.faults)
	chosen := rotations[s.oneOf(key, "default", slices.Sorted(maps.Keys(rotations))...)](r)
	if len(*s.faults) == known { // another kind has other members
		s.refuseRest()
	}
	declare(c, "frequencies", chosen.frequencies)
	declare(c, "attention_factor", chosen.factor)
	return chosen.positions
}

func (r rope) required(key string) float64 {
	if !r.has(key) {
		r.refuse(key, "this kind of rotary positions needs it")
	}
	return r.positive(key, 1)
}

// stretched returns the positions that a factor gives. Some configurations count them already.
func (r rope) stretched(factor float64) int {
	return max(r.positions, int(min(factor*float64(r.original), maxSize)))
}

func plainRotation(r rope) rotation {
	return rotation{codef("rotary_frequencies(head_dim, %s)", r.base), 1, r.positions}
}

func linearRotation(r rope) rotation {
	factor := r.required("factor")
	return rotation{codef("%s / %s", plainRotation(r).frequencies, spell(factor)), 1, r.stretched(factor)}
}

// dynamicRotation serves only the positions before which its frequencies start to change with the length of the text.
func dynamicRotation(r rope) rotation {
	r.required("factor")
	return plainRotation(r)
}

// longRotation likewise serves only the positions of its short factors.
func longRotation(r rope) rotation {
	isPositive := func(factors []float64) bool { return len(factors) > 0 && slices.Min(factors) > 0 }
	if !r.has("short_factor") {
		r.required("short_factor")
	}
	short := member(r.settings, "short_factor", nil, "a list of positive numbers", isPositive)
	r.pass("long_factor")
	stretch := max(1, r.positive("factor", float64(r.positions)/float64(r.original)))
	factor := r.positive("attention_factor", math.Sqrt(1+math.Log(stretch)/math.Log(float64(r.original))))
	return rotation{codef("%s / %s", plainRotation(r).frequencies, list(short)), factor, r.original}
}

func llama3Rotation(r rope) rotation {
	frequencies := codef("llama3_frequencies(head_dim, %s, factor: %s, context: %d, low: %s, high: %s)",
		r.base, spell(r.required("factor")), r.original, spell(r.required("low_freq_factor")), spell(r.required("high_freq_factor")))
	return rotation{frequencies, 1, r.positions}
}

func yarnRotation(r rope) rotation {
	stretch := r.positive("factor", float64(r.positions)/float64(r.original))
	frequencies := codef("yarn_frequencies(head_dim, %s, factor: %s, context: %d, low: %s, high: %s, truncate: %t)",
		r.base, spell(stretch), r.original, spell(r.positive("beta_slow", 1)), spell(r.positive("beta_fast", 32)), r.flag("truncate", true))
	sharpening := func(weight float64) float64 { return 1 + 0.1*weight*math.Log(max(1, stretch)) }
	factor := sharpening(1)
	own := member(r.settings, "mscale", 0.0, "a number", nil)
	common := member(r.settings, "mscale_all_dim", 0.0, "a number", nil)
	if own != 0 && common != 0 {
		factor = sharpening(own) / sharpening(common)
	}
	return rotation{frequencies, r.positive("attention_factor", factor), r.stretched(stretch)}
}
