package wav

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
)

func chunk(id, body string) string {
	return id + string(binary.LittleEndian.AppendUint32(nil, uint32(len(body)))) + body + "\x00"[:len(body)%2]
}

func header(encoding, channels, bits uint16, more string) string {
	start, _ := binary.Append(nil, binary.LittleEndian, format{encoding, channels, 8000, 0, channels * bits / 8, bits})
	return chunk("fmt ", string(start)+more)
}

func file(chunks ...string) string { return chunk("RIFF", "WAVE"+strings.Join(chunks, "")) }

var files = map[string]string{
	file(header(integers, 1, 8, ""), chunk("data", "\x00\x80\xc0")):                                                "{[-1 0 0.5] 1 8000}",
	file(chunk("JUNK", "odd"), header(integers, 2, 16, ""), chunk("data", "\x00\x40\x00\x80"), chunk("LIST", "x")): "{[0.5 -1] 2 8000}",
	file(header(integers, 1, 24, ""), chunk("data", "\x00\x00\xc0")):                                               "{[-0.5] 1 8000}",
	file(header(integers, 1, 32, ""), chunk("data", "\x00\x00\x00\x20")):                                           "{[0.25] 1 8000}",
	file(header(extensible, 1, 32, "12345678\x03\x00"), chunk("data", "\x00\x00\x00\x3f")):                         "{[0.5] 1 8000}",
	file(header(muLaw, 1, 8, ""), chunk("data", "\xff\x00")):                                                       "{[0 -0.9803467] 1 8000}",
	file(header(aLaw, 1, 8, ""), chunk("data", "\xd5\x2a")):                                                        "{[0.00024414063 -0.984375] 1 8000}",
	file(header(integers, 1, 16, ""), "data\xff\xff\xff\xff\x00\x40"):                                              "{[0.5] 1 8000}",
	file(header(integers, 1, 16, ""), "data\x04\x00\x00\x00\x00\x40"):                                              "it has 2 of its 4 bytes",
	file(header(floats, 1, 32, ""), chunk("data", "\x00\x00\xc0\x7f")):                                             "sample 1 is NaN",
	file(header(0x11, 1, 4, ""), chunk("data", "ab")):                                                              "encoding 0x11",
	file(header(integers, 0, 16, ""), chunk("data", "ab")):                                                         "does not say",
	file(header(integers, 1, 16, "")):                                                                              "damaged",
	"RF64\xff\xff\xff\xffWAVE":                                                                                     `of the kind "RF64"`,
	"ID3":                                                                                                          "not a WAV file",
}

func TestDecode(t *testing.T) {
	for content, want := range files {
		if got := fmt.Sprint(Decode(strings.NewReader(content))); !strings.Contains(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", content, got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for content := range files {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if r, err := Decode(strings.NewReader(content)); err == nil && (len(r.Samples) > len(content) || len(r.Samples)%r.Channels != 0) {
			t.Errorf("%d samples in %d channels", len(r.Samples), r.Channels)
		}
	})
}
