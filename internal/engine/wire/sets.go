package wire

// Rows of data follow their message as 4-byte words in the machine's byte order: a word for each number of a
// generated struct in turn, and before the elements of each slice its length. So a struct without slices or bytes
// is sent as it lies in memory.

// The operations on sets of rows.
const (
	Store   Op = "store"   // keeps the rows that follow, which Offsets delimit; sets Set
	Predict Op = "predict" // the outputs for Rows of Set from First on follow the reply; sets Size
)

// Selection is the part of a Request that says which rows it is about.
type Selection struct {
	Set, First, Rows int
	Offsets          []int // in bytes: where each row starts, and then where the last ends
}

// Receipt is the part of a Reply that is about rows.
type Receipt struct {
	Set  int
	Size int // of the rows that follow, in bytes
}
