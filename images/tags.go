package images

import (
	"bytes"
	"encoding/binary"
)

// tags holds the single whole numbers of the first directory of a TIFF structure, which is also the form of EXIF.
type tags map[uint16]uint32

// The tags that matter here, as TIFF 6.0 numbers them.
const (
	compressionTag = 259
	photometricTag = 262
	fillOrderTag   = 266
	orientationTag = 274
	samplesTag     = 277
	planarTag      = 284
	faxOptionsTag  = 292
	predictorTag   = 317
)

const exifPrefix = "Exif\x00\x00"

// tagsOf returns what it can: damaged metadata are common, and viewers show such an image as it is stored.
func tagsOf(content []byte, format string) tags {
	switch format {
	case "jpeg":
		return readTags(exifOfJPEG(content))
	case "png":
		return readTags(exifOfPNG(content))
	case "tiff":
		return readTags(content)
	}
	return nil
}

func exifOfJPEG(rest []byte) []byte {
	const startOfImage, startOfScan, application1 = 0xd8, 0xda, 0xe1
	for {
		// Decoders pass over stray bytes before a marker, and any number of 0xff may fill the way to it.
		_, rest, _ = bytes.Cut(rest, []byte{0xff})
		for len(rest) > 0 && rest[0] == 0xff {
			rest = rest[1:]
		}
		if len(rest) < 3 || rest[0] == startOfScan {
			return nil
		}
		marker, end := rest[0], 1
		if marker != startOfImage && marker != 0 {
			end = min(1+max(int(binary.BigEndian.Uint16(rest[1:])), 2), len(rest))
		}
		if marker == application1 && bytes.HasPrefix(rest[3:end], []byte(exifPrefix)) {
			return rest[3+len(exifPrefix) : end]
		}
		rest = rest[end:]
	}
}

func exifOfPNG(content []byte) []byte {
	const signature, framing = 8, 12 // a chunk has its length and its type before it, and a checksum after
	for rest := content[signature:]; len(rest) >= framing; {
		size := int64(binary.BigEndian.Uint32(rest))
		if size > int64(len(rest)-framing) {
			break
		}
		if string(rest[4:8]) == "eXIf" {
			return bytes.TrimPrefix(rest[8:8+size], []byte(exifPrefix))
		}
		rest = rest[framing+size:]
	}
	return nil
}

func readTags(structure []byte) tags {
	const headerSize, entrySize = 8, 12
	const byteType, shortType, longType, signedShortType, signedLongType = 1, 3, 4, 8, 9
	if len(structure) < headerSize {
		return nil
	}
	var order binary.ByteOrder = binary.BigEndian
	if structure[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(structure[4:]))
	if start+2 > int64(len(structure)) {
		return nil
	}
	found, entries := tags{}, structure[start+2:]
	for i := range min(int(order.Uint16(structure[start:])), len(entries)/entrySize) {
		entry := entries[i*entrySize:]
		tag, kind, count, value := order.Uint16(entry), order.Uint16(entry[2:]), order.Uint32(entry[4:]), entry[8:]
		switch {
		case count != 1:
		case kind == byteType:
			found[tag] = uint32(value[0])
		case kind == shortType, kind == signedShortType:
			found[tag] = uint32(order.Uint16(value))
		case kind == longType, kind == signedLongType:
			found[tag] = order.Uint32(value)
		}
	}
	return found
}
