package onnx

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/netc/netc/internal/onnxpb"
)

const (
	longField       = 4 << 10        // bytes; shorter fields cost little to copy
	maxInPlaceDepth = 4 * maxNesting // of messages; a subgraph is three deep
)

// unmarshalInPlace is proto.Unmarshal, except that the data of a large tensor stay slices of content.
func unmarshalInPlace(content []byte, into protoreflect.Message, depth int) error {
	for len(content) > 0 {
		number, kind, length := protowire.ConsumeField(content)
		if length < 0 {
			return protowire.ParseError(length)
		}
		field := into.Descriptor().Fields().ByNumber(number)
		tensor, isTensor := into.Interface().(*onnxpb.TensorProto)
		var err error
		switch isLong := field != nil && kind == protowire.BytesType && length >= longField && depth > 0; {
		case isLong && isTensor && field.Name() == "raw_data":
			tensor.RawData = payload(content)
		case isLong && field.Message() != nil && field.IsList():
			err = unmarshalInPlace(payload(content), into.Mutable(field).List().AppendMutable().Message(), depth-1)
		case isLong && field.Message() != nil:
			err = unmarshalInPlace(payload(content), into.Mutable(field).Message(), depth-1)
		case isLong && isTensor && field.Name() == "float_data" && isOnlyData(tensor, content[length:]):
			tensor.RawData = payload(content) // packed floats are the same bytes
		default:
			err = proto.UnmarshalOptions{Merge: true}.Unmarshal(content[:length], into.Interface())
		}
		if err != nil {
			return err
		}
		content = content[length:]
	}
	return nil
}

// payload returns the bytes of the first field, which is well formed and has a length.
func payload(content []byte) []byte {
	_, _, tag := protowire.ConsumeTag(content)
	bytes, _ := protowire.ConsumeBytes(content[tag:])
	return bytes
}

// isOnlyData reports whether a tensor has no floats or raw data, neither so far nor in the rest of its fields.
func isOnlyData(sofar *onnxpb.TensorProto, rest []byte) bool {
	var later onnxpb.TensorProto
	return sofar.RawData == nil && sofar.FloatData == nil && proto.Unmarshal(rest, &later) == nil && later.RawData == nil && later.FloatData == nil
}
