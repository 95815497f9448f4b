package codegen

import (
	"encoding/binary"
	"math"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/plan"
)

const tablesName = "netc_tables.bin"

// tableFile is the Tables region, followed by the starting weights that the source spells out.
// It is embedded, since Go compiles large literals slowly.
type tableFile []byte

func newTableFile(p *plan.Program) tableFile {
	file := make(tableFile, p.Sizes[plan.Tables])
	for _, v := range p.Variables {
		if v.Role == ir.Table {
			copy(file[v.Start:], encode(v.Type, v.Values))
		}
	}
	return file
}

// add appends floats and returns their address.
func (file *tableFile) add(values []float64) plan.Address { return file.join(encode(ir.Float, values)) }

// join appends some words and returns their address.
func (file *tableFile) join(data []byte) plan.Address {
	start := len(*file)
	*file = append(*file, data...)
	return plan.Address{Buffer: &plan.Buffer{Region: plan.Tables, Start: start}}
}

func encode(t ir.Type, values []float64) (data []byte) {
	for _, value := range values {
		bits := uint64(math.Float32bits(float32(value)))
		if t.IsInteger() {
			bits = uint64(int64(value))
		}
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Size()]
	}
	return data
}

func (file tableFile) bytes(header string) []byte { return append([]byte(header), file...) }
