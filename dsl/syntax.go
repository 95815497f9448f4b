// Package dsl defines netc's language: its syntax tree, its diagnostics and its standard library.
// The struct tags are the grammar of each statement, which package parser runs.
package dsl

// File is a parsed source file.
type File struct {
	Path     string
	Text     string
	Body     []Statement
	Comments []Comment // all of them, in order
}

// Comment runs from "//" to the end of its line.
type Comment struct {
	Pos  Pos
	Text string // with the slashes
}

// Statement is a declaration in a file, or a step in a net or a layer.
type Statement interface{ Head() *Line }

// Line is what all statements have.
type Line struct {
	Start Pos
	Text  string // the statement on one line, without its block
	Doc   string // the comment above or beside it, without slashes
}

// Head returns l.
func (l *Line) Head() *Line { return l }

// Compound is a statement that braces may follow.
type Compound interface {
	Statement
	Braces() *Block
}

// Block is the statements between two braces.
type Block struct {
	Body []Statement
	End  Pos // of the closing brace
}

// Braces returns b.
func (b *Block) Braces() *Block { return b }

// Import brings in the layers and constants of another file.
type Import struct {
	Line
	Path Expr `parser:"'import' (?= String) @@"`
}

// Net declares the network that a file compiles to.
type Net struct {
	Line
	Name *Name `parser:"'net' @@"`
	Block
}

// Layer declares a layer or an optimiser. The compiler supplies the body of a builtin.
type Layer struct {
	Line
	Keyword    string       `parser:"@('layer' | 'optimizer' | 'builtin')"`
	Name       *Name        `parser:"@@"`
	Parameters []*Parameter `parser:"'(' (@@ (',' @@)* ','?)? ')'"`
	Block
}

// Parameter is one argument that a layer takes.
type Parameter struct {
	Name     *Name `parser:"@@"`
	Variadic bool  `parser:"@'...'?"`
	Type     *Name `parser:"@@?"`
	Default  Expr  `parser:"('=' @@)?"`
}

// Const names a value that is known at compile time.
type Const struct {
	Line
	Name  *Name `parser:"'const' @@"`
	Value Expr  `parser:"'=' @@"`
}

// Assign names a value, or each item of a list.
type Assign struct {
	Line
	Names []*Name `parser:"@@ (',' @@)*"`
	Value Expr    `parser:"'=' @@"`
}

// Shared names a pipeline of layers that has the same parameters wherever it is called.
type Shared struct {
	Line
	Name   *Name `parser:"'shared' @@"`
	Stages Expr  `parser:"'=' @@"`
}

// Shaped is a name being declared, with its shape unless it is a scalar.
type Shaped struct {
	Name  *Name `parser:"@@"`
	Shape Expr  `parser:"((?= '[') @@)?"`
}

// Data declares inputs or targets.
type Data struct {
	Line
	Keyword string   `parser:"@('input' | 'target')"`
	Fields  []*Field `parser:"@@ (',' @@)*"`
}

// Field is one input or target. In the shape of an input, NAME <= BOUND declares a run-time length.
type Field struct {
	Shaped
	Classes []Expr    `parser:"('class' '(' @@ (',' @@)* ','? ')'"`
	IsByte  bool      `parser:"| @'byte'"`
	Integer string    `parser:"| @('int8' | 'int16' | 'int32' | 'int64' | 'uint8' | 'uint16' | 'uint32' | 'uint64')"`
	Text    *TextKind `parser:"| @@"`
	Raw     Expr      `parser:"| (?= 'time' | 'amount' | 'category' | 'hashed' | 'words') @@"` // that name, or a call of it
	Medium  string    `parser:"| @('image' | 'audio')"`
	Options []*Option `parser:"('(' (@@ (',' @@)* ','?)? ')')?)?"` // of the medium
	Column  Expr      `parser:"('from' @@)?"`
	Rows    Expr      `parser:"('at' @@)?"`
}

// TextKind says that an input is the tokens of a text. Go programs give the text itself, or with the keyword tokens those.
type TextKind struct {
	Keyword string    `parser:"@('text' | 'tokens')"`
	Path    Expr      `parser:"'(' @@"`
	Options []*Option `parser:"(',' @@)* ','? ')'"`
}

// Entry declares a further way into a net, with the inputs and outputs of its block.
type Entry struct {
	Line
	Name *Name `parser:"'entry' @@"`
	Block
}

// Objective trains some weights by the losses of its block alone.
type Objective struct {
	Line
	Weights []*Name `parser:"'objective' @@ (',' @@)*"`
	Block
}

// Output returns values to the caller, and names them first if Value is given.
type Output struct {
	Line
	Names []*Name `parser:"'output' @@ (',' @@)*"`
	Value Expr    `parser:"('=' @@)?"`
}

// Loss adds a term to what training minimises.
type Loss struct {
	Line
	Value Expr `parser:"'loss' @@"`
}

// Train chooses the optimiser and the defaults of training.
type Train struct {
	Line
	Optimizer Expr      `parser:"'train' ((?! Ident ':') @@)?"`
	Options   []*Option `parser:"(','? @@)*"`
}

// Option is a named setting at the end of a statement.
type Option struct {
	Name  *Name `parser:"@@ ':'"`
	Value Expr  `parser:"@@"`
}

// Weight declares a tensor of the weights file: a learned param, or a buffer that Update assigns.
type Weight struct {
	Line
	Keyword string `parser:"@('param' | 'buffer')"`
	Shaped
	Init    Expr      `parser:"('=' @@)?"`
	Options []*Option `parser:"(',' @@)*"`
}

// Statistic names the mean of a value over the training examples, which the weights file keeps.
type Statistic struct {
	Line
	Name    *Name     `parser:"'statistic' @@"`
	Value   Expr      `parser:"'=' @@"`
	Options []*Option `parser:"(',' @@)*"`
}

// State declares what one step of an optimiser or a Scan leaves for the next. Elsewhere it is what a stream keeps.
type State struct {
	Line
	States []*Carried `parser:"'state' @@ (',' @@)*"`
}

// Carried is one state, which starts at 0 unless Start is given.
type Carried struct {
	Shaped
	Start Expr `parser:"('=' @@)?"`
}

// Update gives a buffer or a state its next value.
type Update struct {
	Line
	Name  *Name `parser:"'update' @@"`
	Value Expr  `parser:"'=' @@"`
}

// Return ends a layer.
type Return struct {
	Line
	Value Expr `parser:"'return' @@"`
}

// Require reports a fault at the layer's call unless a condition holds.
type Require struct {
	Line
	Condition Expr `parser:"'require' @@"`
	Message   Expr `parser:"',' @@"`
}

// If chooses statements at compile time.
type If struct {
	Line
	Condition Expr `parser:"'if' @@"`
	Block
	Else *Else
}

// Else is a further branch of an If. The last may have no condition.
type Else struct {
	Line
	Condition Expr `parser:"'else' ('if' @@)?"`
	Block
	Else *Else
}

// For repeats statements at compile time, once for each item of a list.
type For struct {
	Line
	Names []*Name `parser:"'for' @@ (',' @@)*"`
	Items Expr    `parser:"'in' @@"`
	Block
}

// Scan runs its block for each element of some sequences, at run time.
type Scan struct {
	Line
	Walks   []*Walk   `parser:"'scan' @@ (',' (?! Ident ':') @@)*"`
	Options []*Option `parser:"(',' @@)*"`
	Block
}

// Walk names the current element of a sequence.
type Walk struct {
	Name     *Name `parser:"@@"`
	Sequence Expr  `parser:"'in' @@"`
}

// Over introduces the indices that the Define statements in its block run over.
type Over struct {
	Line
	Ranges []*Range `parser:"'over' @@ (',' @@)*"`
	Block
}

// Range is an index from 0 up to Limit, or a list of indices if Limit is a list.
type Range struct {
	Name  *Name `parser:"@@"`
	Limit Expr  `parser:"'<' @@"`
}

// Define builds a tensor element by element.
type Define struct {
	Line
	Name    *Name  `parser:"@@"`
	Indices []Expr `parser:"'[' ((?! ']') @@ (',' @@)*)? ']'"`
	Sums    bool   `parser:"(@'+=' | '=')"`
	Value   Expr   `parser:"@@"`
}

// Gradient declares how the gradient of a value passes to what it was computed from.
type Gradient struct {
	Line
	Of *Name `parser:"'gradient' @@"`
	Block
}

// Neurons declares neurons, or arrays of them, with one activation.
type Neurons struct {
	Line
	Arrays     []*Shaped `parser:"'neurons' @@ (',' @@)*"`
	Activation Expr      `parser:"(':' @@)?"`
}

// Edges connects each source to each target.
type Edges struct {
	Line
	Sources []Expr    `parser:"@@ (',' @@)*"`
	Targets []Expr    `parser:"'->' @@ (',' (?! Ident ':') @@)*"`
	Weights Expr      `parser:"('=' @@)?"`
	Options []*Option `parser:"(',' @@)*"`
}
