package safetensors

import (
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
)

// ChecksumKey is the key of metadata that holds a checksum of the tensors and of netc's other metadata.
const ChecksumKey = "netc.crc32c"

// checksum does not depend on the order of the tensors or on others' metadata, so it outlives a tool that only copies them.
// The writer is the one that it is for, or nil.
func (f *File) checksum(w io.Writer) string {
	table := crc32.MakeTable(crc32.Castagnoli)
	var lines []string
	for _, t := range f.Tensors {
		var sum uint32
		_ = inPieces(t.Data, w, func(piece []byte) error {
			sum = crc32.Update(sum, table, piece)
			return nil
		})
		lines = append(lines, fmt.Sprintf("%s %s %s %08x\n", quote(t.Name), t.DType, FormatShape(t.Shape), sum))
	}
	for key, value := range f.Metadata {
		if strings.HasPrefix(key, "netc.") && key != ChecksumKey {
			lines = append(lines, quote(key)+" "+quote(value)+"\n")
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%08x", crc32.Checksum([]byte(strings.Join(lines, "")), table))
}
