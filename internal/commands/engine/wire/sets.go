package wire

// A row is the numbers of a generated struct in turn, each as Go holds it on this machine, with a uint32 before
// the elements of each slice for its length. So a struct without slices or padding is sent as it lies in memory.

// The operations on sets of rows.
const (
	Store   Op = "store"   // keeps the Rows that are attached: as a new set if First is 0, or else at the end of the latest; sets Set
	Draw    Op = "draw"    // makes a set of the Rows from First on in a fixed shuffle of Set; sets Set
	Pick    Op = "pick"    // makes a set of the rows of Set whose numbers are attached as int32s; sets Set
	Predict Op = "predict" // attaches what a Call gives for Rows of Set from First on, each row with any targets that it has
)

// Selection is the part of a Request that says which rows it is about.
type Selection struct {
	Set, First, Rows int
	Ends             []int64 // of the attached rows, in bytes; if the net fixes their size, only of a set's first
	Scratch          string  // a folder for what does not fit in memory
}

// Call is a way to predict.
type Call struct {
	Method string // PredictMethod, StreamMethod or the method of an entry
	Singly bool   // a row at a time, rather than by the method's twin for batches

	EchoesInputs bool // each row of the result has its inputs between its outputs and its targets
}

// The methods that are not those of entries.
const (
	PredictMethod = "Predict"
	StreamMethod  = "Stream" // feeds the rows to a stream that has been used and reset; it can only be called singly
)
