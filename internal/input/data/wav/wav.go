// Package wav reads the samples of a WAV file.
package wav

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"golang.org/x/image/riff"

	rt "github.com/netc/netc/runtime"
)

// MaxFileBytes is the size of the largest file that Decode reads.
const MaxFileBytes = 1 << 30

// Recognises reports whether a file that starts with head, of which 12 bytes are enough, is a WAV file of any kind.
func Recognises(head []byte) bool {
	return len(head) >= 12 && string(head[8:12]) == "WAVE" && head[0] == 'R'
}

// format is the start of the chunk "fmt ".
type format struct {
	Encoding, Channels   uint16
	Rate, BytesPerSecond uint32
	BytesPerInstant      uint16
	Bits                 uint16
}

// The encodings. An extensible format has the true one further on.
const (
	integers   = 1
	floats     = 3
	aLaw       = 6
	muLaw      = 7
	extensible = 0xfffe
)

// A program that writes to a pipe cannot go back to fill in a size, and gives one of this or more.
const openSize = 0x7ff00000

// Decode returns a file's sound.
func Decode(r io.Reader) (rt.Recording, error) {
	content, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	switch {
	case err != nil:
		return rt.Recording{}, err
	case len(content) > MaxFileBytes:
		return rt.Recording{}, fmt.Errorf("the file is larger than %d MiB", MaxFileBytes>>20)
	case !Recognises(content):
		return rt.Recording{}, errors.New("the file is not a WAV file")
	case !bytes.HasPrefix(content, []byte("RIFF")):
		return rt.Recording{}, fmt.Errorf("it is a WAV file of the kind %q; save it as a plain one", content[:4])
	}
	header, data, err := chunks(content)
	if err != nil {
		return rt.Recording{}, fmt.Errorf("the WAV file is damaged or cut short: %w", err)
	}
	f, err := readFormat(header)
	if err != nil {
		return rt.Recording{}, err
	}
	return f.decode(data)
}

// chunks returns the contents of the chunks "fmt " and "data". It ignores the size of the whole, which writers often get wrong.
func chunks(content []byte) (header, data []byte, err error) {
	const head = 512
	if at := bytes.Index(content[:min(len(content), head)], []byte("data\xff\xff\xff\xff")); at >= 0 {
		binary.LittleEndian.PutUint32(content[at+4:], openSize) // no chunk may be as large as the whole
	}
	_, file, err := riff.NewListReader(math.MaxUint32, bytes.NewReader(content[8:]))
	if err != nil {
		return nil, nil, err
	}
	for {
		id, size, chunk, err := file.Next()
		if err != nil {
			return nil, nil, err
		}
		body, _ := io.ReadAll(chunk) // from memory
		switch {
		case id == riff.FourCC{'f', 'm', 't', ' '}:
			header = body
		case id != riff.FourCC{'d', 'a', 't', 'a'}:
		case size < openSize && len(body) < int(size):
			return nil, nil, fmt.Errorf("it has %d of its %d bytes of samples", len(body), size)
		default:
			return header, body, nil
		}
	}
}

func readFormat(header []byte) (f format, err error) {
	const trueEncodingAt = 24
	if _, err := binary.Decode(header, binary.LittleEndian, &f); err != nil || f.Channels == 0 {
		return f, errors.New("the WAV file does not say what its samples are")
	}
	if f.Encoding == extensible && len(header) >= trueEncodingAt+2 {
		f.Encoding = binary.LittleEndian.Uint16(header[trueEncodingAt:])
	}
	return f, nil
}

// form is an encoding with the bytes that a sample takes.
type form struct{ encoding, bytes int }

// Integers of fewer bits than their bytes hold have them at the top, so the bytes alone give the scale.
var decoders = map[form]func([]byte) float32{
	{integers, 1}: func(b []byte) float32 { return (float32(b[0]) - 128) / (1 << 7) },
	{integers, 2}: func(b []byte) float32 { return float32(int16(binary.LittleEndian.Uint16(b))) / (1 << 15) },
	{integers, 3}: func(b []byte) float32 { return float32(int32(b[0])|int32(b[1])<<8|int32(int8(b[2]))<<16) / (1 << 23) },
	{integers, 4}: func(b []byte) float32 { return float32(int32(binary.LittleEndian.Uint32(b))) / (1 << 31) },
	{floats, 4}:   func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) },
	{floats, 8}:   func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) },
	{aLaw, 1}:     expandALaw,
	{muLaw, 1}:    expandMuLaw,
}

func (f format) decode(data []byte) (rt.Recording, error) {
	channels := int(f.Channels)
	size := (int(f.Bits) + 7) / 8
	decoder := decoders[form{int(f.Encoding), size}]
	if decoder == nil || int(f.BytesPerInstant) != channels*size {
		return rt.Recording{}, fmt.Errorf("the WAV file has samples of %d bits in encoding %#x, which netc does not read; save it as PCM", f.Bits, f.Encoding)
	}
	samples := make([]float32, len(data)/(channels*size)*channels)
	for i := range samples {
		samples[i] = decoder(data[i*size:])
		if !(math.Abs(float64(samples[i])) <= math.MaxFloat32) {
			return rt.Recording{}, fmt.Errorf("sample %d is %v", i/channels+1, samples[i])
		}
	}
	return rt.Recording{Samples: samples, Channels: channels, Rate: int(f.Rate)}, nil
}

// The telephone's codes of ITU-T G.711 have a sign, an exponent of three bits and a mantissa of four.

func expandALaw(b []byte) float32 {
	code := b[0] ^ 0x55
	level := int(code&15)<<4 + 8
	exponent := code >> 4 & 7
	if exponent > 0 {
		level = (level + 256) << (exponent - 1)
	}
	return signed(level, code&0x80 == 0)
}

func expandMuLaw(b []byte) float32 {
	const bias = 132
	code := ^b[0]
	return signed((int(code&15)<<3+bias)<<(code>>4&7)-bias, code&0x80 != 0)
}

func signed(level int, isNegative bool) float32 {
	if isNegative {
		level = -level
	}
	return float32(level) / (1 << 15)
}
