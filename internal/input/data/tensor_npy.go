package data

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/runtime/safetensors"
)

const npySignature = "\x93NUMPY"

// npyTypes maps NumPy's kind and size to the type of the elements.
var npyTypes = map[string]safetensors.DType{
	"b1": safetensors.Bool, "f2": safetensors.F16, "f4": safetensors.F32, "f8": safetensors.F64,
	"i1": safetensors.I8, "i2": safetensors.I16, "i4": safetensors.I32, "i8": safetensors.I64,
	"u1": safetensors.U8, "u2": safetensors.U16, "u4": safetensors.U32, "u8": safetensors.U64,
}

// npyLetters does so for the two kinds of string.
var npyLetters = map[string]safetensors.DType{"S": safetensors.U8, "U": safetensors.U32}

// The entries of the header, which is a Python dictionary.
var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(\w)(\d{0,4})['"]`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
)

// listNPZ reads the zip archive of NPY files that numpy.savez writes.
func listNPZ(c *content) (tensors []tensor, err error) {
	whole, err := c.whole()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, fmt.Errorf("the file is a truncated or corrupt archive: %w", err)
	}
	for _, file := range archive.File {
		if name, isNPY := strings.CutSuffix(file.Name, ".npy"); isNPY {
			tensors = append(tensors, tensor{name, func() (*array, error) {
				r, err := file.Open() // which holds no resource of its own
				if err != nil {
					return nil, err
				}
				a, err := openNPY(r)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", Plain(name), err)
				}
				return a, nil
			}})
		}
	}
	if len(tensors) == 0 {
		return nil, errors.New("the file is a zip archive or a spreadsheet; unpack it, or save it as CSV")
	}
	return tensors, nil
}

// openNPY reads the signature, the version, the length of the header, the header and then the elements.
func openNPY(r io.Reader) (*array, error) {
	header, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	kind := npyType.FindStringSubmatch(header)
	shape := npyShape.FindStringSubmatch(header)
	if kind == nil || shape == nil {
		return nil, fmt.Errorf("the header %.100q is not that of a plain array", strings.TrimSpace(header))
	}
	a := &array{dtype: npyTypes[kind[2]+kind[3]], bigEndian: kind[1] == ">", elements: r}
	if letters, _ := strconv.Atoi(kind[3]); a.dtype == "" && letters > 0 {
		a.dtype, a.letters = npyLetters[kind[2]], letters
	}
	if a.dtype == "" {
		return nil, fmt.Errorf("the elements have NumPy's type %q; convert them with astype(float) or astype(str)", kind[2]+kind[3])
	}
	for _, size := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		length, err := strconv.ParseInt(size, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("the array has an axis of length %.20s, which is too long", size)
		}
		a.shape = append(a.shape, int(length))
	}
	if npyFortran.MatchString(header) {
		err = a.fromColumnMajor()
	}
	return a, err
}

func readNPYHeader(r io.Reader) (string, error) {
	const maxHeader = 1 << 20
	start, length := make([]byte, len(npySignature)+2), make([]byte, 4)
	_, err := io.ReadFull(r, start)
	lengthSize := 4
	if start[len(npySignature)] == 1 { // the major version
		lengthSize = 2
	}
	if _, lengthErr := io.ReadFull(r, length[:lengthSize]); err != nil || lengthErr != nil {
		return "", errCutHeader
	}
	size := binary.LittleEndian.Uint32(length)
	if !bytes.HasPrefix(start, []byte(npySignature)) || size > maxHeader {
		return "", errors.New("the file is not in the NPY format")
	}
	header := make([]byte, size)
	if _, err := io.ReadFull(r, header); err != nil {
		return "", errCutHeader
	}
	return string(header), nil
}

// fromColumnMajor takes the elements into memory, since each row is spread over all of them, and reorders them.
func (a *array) fromColumnMajor() error {
	stored, err := io.ReadAll(a.elements)
	if err != nil {
		return err
	}
	if float64(len(stored)) != a.size() {
		return fmt.Errorf("the file is truncated or corrupt: its array takes %.0f bytes, but it has %d", a.size(), len(stored))
	}
	size := a.elementSize()
	strides := make([]int, len(a.shape))
	index := make([]int, len(a.shape))
	ordered := make([]byte, len(stored))
	stride, to := size, 0
	for axis, length := range slices.Backward(a.shape) {
		strides[axis] = stride
		stride *= length
	}
	for element := range slices.Chunk(stored, size) {
		copy(ordered[to:], element)
		for axis, length := range a.shape { // counts up, with the first axis as the lowest digit
			index[axis], to = index[axis]+1, to+strides[axis]
			if index[axis] < length {
				break
			}
			index[axis] = 0
			to -= length * strides[axis]
		}
	}
	a.elements = bytes.NewReader(ordered)
	return nil
}
