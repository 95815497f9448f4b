package ir

import (
	"cmp"
	"fmt"
)

// Role says where a variable's value comes from and how long it lives.
type Role uint8

// The roles.
const (
	Input     Role = iota // given with each example
	Target                // given with each training example
	Output                // returned to the caller
	Parameter             // in the weights file; learned unless frozen
	Buffer                // in the weights file; assigned by training, such as a running mean
	Table                 // a constant that the source spells out
	Gradient              // of the loss, with respect to the parameter Like
	State                 // the optimiser's; starts at zero
	Setting               // a scalar that the runtime supplies
	Prepared              // computed from the weights whenever they change
	Cache                 // what a stream has appended so far; its shape is that after the call
)

// Variable is a named tensor that lives outside a graph.
type Variable struct {
	Name    string
	Doc     string // the source's comment, without slashes
	Role    Role
	Type    Type
	Shape   Shape     // inputs, targets and outputs lead with Batch
	Classes int       // when positive, the values are integers from 0 to Classes-1
	IsByte  bool      // an input, target or output with at most 256 classes that Go holds as bytes
	Sparse  bool      // a table of embeddings, of which a step updates only the rows that it used
	IsShort bool      // codes of Int8 that are all from -64 to 64
	Frozen  bool      // a parameter that training leaves alone
	Init    Init      // how a parameter or buffer starts
	Values  []float64 // a table's contents, in row-major order
	Like    *Variable // the parameter that a gradient or a state has the shape of, or that codes stand for
	Of      *Variable // the objective that a gradient is of; nil for the whole loss; or the output that these are the sizes of

	// How data files and Go programs supply an input or a target.
	Names        []string // of its classes, or those of an output; nil if they have only numbers
	Column       string   // the exact name of its column, if the source gives one
	Columns      []string // or else that of each element
	Image        *Image
	Audio        *Audio
	Text         *Tokenisation // of the tokens of a text, and of their types
	Raw          Raw
	At           Window
	MayBeMissing bool // the net replaces NaN before any other use
	MayBeEmpty   bool // of a text: the net then reads one zero byte
}

// FieldType returns the type of the elements of the Go field that holds an input, a target or an output.
func (v *Variable) FieldType() Type {
	if v.IsByte {
		return Uint8
	}
	return v.Type
}

// Owner returns the parameter that a gradient or a state belongs to, or else v itself.
func (v *Variable) Owner() *Variable { return cmp.Or(v.Like, v) }

// Init draws starting weights as Mean + Uniform·U[-1, 1] + Normal·N(0, 1).
type Init struct {
	Mean, Uniform, Normal float64
	Values                []float64 // if given, each that is not NaN replaces the draw
}

// Image says how a picture becomes an input of the shape [channels, height, width].
type Image struct {
	Resize    int     // the shorter side before the centre is cropped; 0 for just enough to cover the shape
	Stretch   bool    // resize to the shape, and crop nothing
	Letterbox bool    // scale until the whole picture fits, and paint a Border around it
	Border    float64 // from 0 for black to 1 for white
	Low, High float64 // what black and white become
}

// String spells the conversion as the source does.
func (i *Image) String() string {
	if i.Letterbox {
		return fmt.Sprintf("image(letterbox: %v, range: [%v, %v])", i.Border, i.Low, i.High)
	}
	size := ""
	if i.Resize > 0 {
		size = fmt.Sprintf("resize: %d, ", i.Resize)
	}
	return fmt.Sprintf("image(%scrop: %t, range: [%v, %v])", size, !i.Stretch, i.Low, i.High)
}

// The settings.
var (
	Examples = &Variable{Name: "examples", Role: Setting}        // the size of the batch
	Rate     = &Variable{Name: "rate", Role: Setting}            // the learning rate
	Step     = &Variable{Name: "step", Role: Setting, Type: Int} // counts updates, from 1
	Seed     = &Variable{Name: "seed", Role: Setting, Type: Int} // differs for each forward pass in training
	Epoch    = &Variable{Name: "epoch", Role: Setting}           // how many epochs have passed, with the fraction of this one
	Epochs   = &Variable{Name: "epochs", Role: Setting}          // how many are planned
)

// Loss is the output that holds a program's loss.
var Loss = &Variable{Name: "loss", Role: Output}
