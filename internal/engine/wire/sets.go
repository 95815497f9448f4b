package wire

// Rows of data follow their message as 4-byte words in the machine's byte order: a word for each number of a
// generated struct in turn, and before the elements of each slice its length. So a struct without slices or bytes
// is sent as it lies in memory.

// The operations on sets of rows.
const (
	Store   Op = "store"   // keeps the Rows that follow: as a new set if First is 0, or else at the end of the latest; sets Set
	Draw    Op = "draw"    // makes a set of the Rows from First on in a fixed shuffle of Set; sets Set
	Predict Op = "predict" // the outputs and the targets for Rows of Set from First on follow the reply; sets Size
)

// Selection is the part of a Request that says which rows it is about.
type Selection struct {
	Set, First, Rows int
	Ends             []int64 // of the rows that follow, in bytes; if the net fixes their size, only of a set's first
	Scratch          string  // a folder for what does not fit in memory
}

// Receipt is the part of a Reply that is about rows.
type Receipt struct {
	Set  int
	Size int // of the rows that follow, in bytes
}
