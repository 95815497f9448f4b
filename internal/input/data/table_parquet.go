package data

import (
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	schema "github.com/parquet-go/parquet-go/format"
)

const parquetSignature = "PAR1"

// parquetRows spells the values of a Parquet file as a table would.
type parquetRows struct {
	reader *parquet.GenericReader[any]
	leaves []parquetLeaf
	buffer []parquet.Row
	unread []parquet.Row
	rows   int
}

type parquetLeaf struct {
	name     string
	isListed bool
	spell    func(parquet.Value) string
}

// refuseDamage turns a panic of the library into an error.
func refuseDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

func openParquet(c *content) (p *parquetRows, err error) {
	defer refuseDamage(&err)
	whole, err := c.whole()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	const rowsAtOnce = 256
	p = &parquetRows{reader: parquet.NewGenericReader[any](file), buffer: make([]parquet.Row, rowsAtOnce)}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		isListed := leaf.MaxRepetitionLevel > 0
		name := slices.DeleteFunc(slices.Clone(path[1:]), func(part string) bool {
			return isListed && slices.Contains([]string{"list", "element", "item", "array"}, part)
		})
		p.leaves = append(p.leaves, parquetLeaf{strings.Join(slices.Insert(name, 0, path[0]), "."), isListed, spellerOf(leaf.Node.Type())})
	}
	return p, nil
}

func (p *parquetRows) next() (members []member, row int, err error) {
	defer refuseDamage(&err)
	if len(p.unread) == 0 {
		count, err := p.reader.ReadRows(p.buffer)
		switch {
		case err != nil && err != io.EOF: //nolint:errorlint // one that wraps io.EOF is for a page that is cut short
			return nil, 0, fmt.Errorf("the Parquet file is damaged after row %d: %v", p.rows, err) //nolint:errorlint // likewise
		case count == 0:
			return nil, 0, io.EOF
		}
		p.unread = p.buffer[:count]
	}
	members = make([]member, 0, len(p.unread[0]))
	p.unread[0].Range(func(column int, values []parquet.Value) bool {
		leaf := p.leaves[column]
		for i, value := range values {
			m := member{name: leaf.name, element: notListed}
			if leaf.isListed {
				m.element = i
			}
			if !value.IsNull() {
				m.cell = leaf.spell(value)
			}
			members = append(members, m)
		}
		return true
	})
	p.unread = p.unread[1:]
	p.rows++
	return members, p.rows, nil
}

func spellerOf(t parquet.Type) func(parquet.Value) string {
	logical := t.LogicalType()
	if logical == nil {
		return spellPhysical
	}
	switch kind := logical.Value.(type) {
	case *schema.DateType:
		return func(v parquet.Value) string {
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly)
		}
	case *schema.TimestampType:
		return func(v parquet.Value) string { return timeIn(kind.Unit, v).Format(time.RFC3339Nano) }
	case *schema.TimeType:
		return func(v parquet.Value) string { return timeIn(kind.Unit, v).Format("15:04:05.999999999") }
	case *schema.DecimalType:
		return func(v parquet.Value) string { return spellDecimal(v, int(kind.Scale)) }
	case *schema.UUIDType:
		return func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case *schema.IntType:
		if !kind.IsSigned {
			return func(v parquet.Value) string {
				return strconv.FormatUint(v.Uint64()<<(64-kind.BitWidth)>>(64-kind.BitWidth), 10)
			}
		}
	}
	return spellPhysical
}

func spellPhysical(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	case parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32)
	case parquet.Int96: // Spark's time: nanoseconds, and a Julian day
		const julian1970 = 2440588
		words := v.Int96()
		return time.Unix(0, int64(words[1])<<32|int64(words[0])).UTC().AddDate(0, 0, int(words[2])-julian1970).Format(time.RFC3339Nano)
	}
	return v.String()
}

func integerOf(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func timeIn(unit schema.TimeUnit, v parquet.Value) time.Time {
	tick := unit.Value.Duration()
	perSecond := int64(time.Second / tick)
	return time.Unix(integerOf(v)/perSecond, integerOf(v)%perSecond*int64(tick)).UTC()
}

func spellDecimal(v parquet.Value, scale int) string {
	unscaled := new(big.Int)
	switch v.Kind() {
	case parquet.Int32, parquet.Int64:
		unscaled.SetInt64(integerOf(v))
	default:
		b := v.ByteArray() // in two's complement
		unscaled.SetBytes(b)
		if len(b) > 0 && int8(b[0]) < 0 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)
}
