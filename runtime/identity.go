package runtime

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"unsafe"
)

// DataDigest is the name under which WithDigests takes a digest of the examples.
const DataDigest = "data"

// fact is something that decides a run's result, so that two runs with different facts cannot continue each other.
type fact struct {
	name, value string
	isDigest    bool
}

func (f fact) key() string { return checkpointKey + "." + strings.ReplaceAll(f.name, " ", "_") }

// contrast says what another run had instead.
func (f fact) contrast(other string) string {
	if f.isDigest {
		return "other " + f.name
	}
	return fmt.Sprintf("%s %s, not %s", f.name, other, f.value)
}

func (r *run) identify() ([]fact, error) {
	o := &r.options
	facts := []fact{{"source code", r.net.Source, true}}
	if r.net.Codec != nil {
		scheme := map[string]string{}
		r.net.Codec.recordScheme(scheme)
		facts = append(facts, fact{"stored types", fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, scheme))), true})
	}
	for name, digest := range o.digests {
		facts = append(facts, fact{name, digest, true})
	}
	if o.digests[DataDigest] == "" {
		digest, err := r.digestExamples()
		if err != nil {
			return nil, err
		}
		facts = append(facts, fact{DataDigest, digest, true})
	}
	for name, value := range map[string]string{
		"seed": fmt.Sprint(o.seed), "rate": fmt.Sprint(o.rate), "batch": fmt.Sprint(o.batch), "epochs": fmt.Sprint(o.epochs),
		"validation": fmt.Sprint(o.validation), "patience": fmt.Sprint(o.patience), "processes": fmt.Sprint(r.division.ranks),
	} {
		facts = append(facts, fact{name: name, value: value})
	}
	slices.SortFunc(facts, func(a, b fact) int { return strings.Compare(a.name, b.name) })
	return facts, nil
}

// digestExamples returns a checksum of every input and target.
func (r *run) digestExamples() (string, error) {
	hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	var f Frame
	visit := func(p *part) error {
		if err := f.encode(r.training.Loss, p.Records); err != nil {
			return err
		}
		for i := range p.count {
			for k := range r.training.Loss.In {
				port := &r.training.Loss.In[k]
				port.write(hash, port.Axes, f.field(port, p.Records, i))
			}
		}
		return r.ctx.Err()
	}
	for _, rows := range [][]int32{r.order, r.validation} {
		if err := r.examples.each(rows, r.examples.inBlocks(), visit); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%d examples, CRC-32C %08x", r.examples.count, hash.Sum32()), nil
}

// write gives a hash the lengths and the elements of a field.
func (p *Port) write(hash io.Writer, axes []Axis, field unsafe.Pointer) {
	count, inner := 1, axes
	if len(axes) > 0 {
		field, count = axes[0].elements(field)
		inner = axes[1:]
		_ = binary.Write(hash, binary.LittleEndian, uint32(count)) // a hash never fails
	}
	size := p.bytes(inner)
	if len(inner) == 0 {
		_, _ = hash.Write(unsafe.Slice((*byte)(field), count*size))
		return
	}
	for i := range count {
		p.write(hash, inner, unsafe.Add(field, i*size))
	}
}
