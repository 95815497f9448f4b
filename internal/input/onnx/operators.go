package onnx

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/netc/netc/internal/input/onnx/term"
)

// conversion returns the values of a node's outputs, or of as many as it supports.
type conversion func(*node) []value

func single(convert func(*node) tensor) conversion {
	return func(n *node) []value { return []value{convert(n)} }
}

// operator is a row of the table of operators.
type operator struct {
	name       string
	convert    conversion
	attributes string // all that it understands; NAME=A|B allows only those values
	note       string // for the documentation
}

// operatorNamed is filled at start-up, since conversions of subgraphs read it.
var operatorNamed = map[string]operator{}

func init() {
	for _, op := range operators {
		operatorNamed[op.name] = op
	}
}

// redefined lists the operators that meant something else before firstOpset, with no attribute to show it.
var redefined = strings.Fields("BatchNormalization Cast Concat Dropout GRU LSTM LpPool PRelu RNN Split Tile Upsample")

// check refuses an opset, an attribute or a value of one that the conversion does not know.
func (op operator) check(n *node) {
	if n.opset < firstOpset && slices.Contains(redefined, op.name) {
		panic(term.Refusef("it is supported from opset %d on, and the model has opset %d", firstOpset, n.opset))
	}
	var faults []string
	for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
		_, rest, known := strings.Cut(" "+op.attributes+" ", " "+name+"=")
		choices, _, _ := strings.Cut(rest, " ")
		given := n.text(name, "")
		if n.attributes[name].S == nil {
			given = strconv.Itoa(n.int(name, 0))
		}
		switch {
		case known && !slices.Contains(strings.Split(choices, "|"), given):
			faults = append(faults, name+" = "+given)
		case !known && !slices.Contains(strings.Fields(op.attributes), name):
			faults = append(faults, "the attribute "+name)
		}
	}
	if faults != nil {
		panic(term.Refusal(strings.Join(faults, " and ") + " is not supported"))
	}
}

// layer converts an operator that is an elementwise layer of the library.
func layer(name string) conversion { return formula(func(x tensor) tensor { return x.call(name) }) }

const (
	reduceAttributes    = "axes keepdims noop_with_empty_axes"
	windowAttributes    = "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations kernel_shape pads strides"
	recurrentAttributes = "activation_alpha activation_beta activations direction=forward|reverse|bidirectional hidden_size layout"
	recurrentNote       = "Constant weights. Activations: Sigmoid, HardSigmoid, Tanh, Relu, Softsign, Softplus."
	indexNote           = "A computed index that is out of range gives NaN, or 0 from integers."
	scatterAttributes   = "reduction=none|add|mul|max|min"
	scatterNote         = "A computed index that is out of range is ignored."
)

var operators = slices.Concat(standardOperators, classicalOperators, microsoftOperators)

var standardOperators = []operator{
	{"Abs", unary("abs"), "", ""},
	{"Acos", layer("acos"), "", ""},
	{"Acosh", layer("acosh"), "", ""},
	{"Add", arithmetic("+"), "", ""},
	{"And", comparison("*"), "", ""},
	{"ArgMax", single(argMax), "axis keepdims select_last_index", ""},
	{"ArgMin", single(argMax), "axis keepdims select_last_index", ""},
	{"Asin", layer("asin"), "", ""},
	{"Asinh", layer("asinh"), "", ""},
	{"Atan", layer("atan"), "", ""},
	{"Atanh", layer("atanh"), "", ""},
	{"Attention", attention, "is_causal kv_num_heads q_num_heads qk_matmul_output_mode=0|1|2|3 scale softcap softmax_precision",
		"Without `nonpad_kv_seqlen`, or `softcap` together with a mask."},
	{"AveragePool", single(averagePool), windowAttributes + " ceil_mode count_include_pad", ""},
	{"BatchNormalization", single(batchNorm), "epsilon momentum spatial=1 training_mode=0", "Constant weights."},
	{"Bernoulli", single(bernoulli), "dtype seed", randomNote},
	{"BitShift", single(bitShift), "direction=LEFT|RIGHT", ""},
	{"BitwiseAnd", arithmetic("bitwise_and"), "", ""},
	{"BitwiseNot", formula(tensor.opposite), "", ""},
	{"BitwiseOr", arithmetic("bitwise_or"), "", ""},
	{"BitwiseXor", arithmetic("bitwise_xor"), "", ""},
	{"BlackmanWindow", cosineWindow(0.42, 0.5, 0.08), "output_datatype=1 periodic=0|1", ""},
	{"Cast", cast, "to saturate round_mode", ""},
	{"CastLike", single(func(n *node) tensor { return n.castTo(n.input(1).kind) }), "saturate round_mode", ""},
	{"Ceil", unary("ceil"), "", ""},
	{"Celu", single(celu), "alpha", ""},
	{"Clip", single(clip), "max min", ""},
	{"Compress", single(compress), "axis", ""},
	{"Concat", joinsLabels(0, concatenate), "axis", ""},
	{"ConcatFromSequence", single(concatFromSequence), "axis new_axis=0|1", ""},
	{"Constant", single(constant), "value value_float value_floats value_int value_ints", ""},
	{"ConstantOfShape", single(constantOfShape), "value", ""},
	{"Conv", single(convolve), windowAttributes + " group", ""},
	{"ConvInteger", single(convInteger.convert), windowAttributes + " group", ""},
	{"ConvTranspose", single(convolve), windowAttributes + " group output_padding output_shape", ""},
	{"Cos", unary("cos"), "", ""},
	{"Cosh", layer("cosh"), "", ""},
	{"CumSum", single(cumSum), "exclusive reverse", ""},
	{"DFT", single(dft), "axis inverse onesided", ""},
	{"DepthToSpace", single(depthToSpace), "blocksize mode=DCR|CRD", ""},
	{"DequantizeLinear", single(dequantise), "axis block_size output_dtype=0|1", ""},
	{"Div", single(divide), "", ""},
	{"Dropout", dropout, "ratio seed", "For inference."},
	{"DynamicQuantizeLinear", quantiseDynamically, "", "Each example is quantised as it would be alone."},
	{"Einsum", single(einsum), "equation", ""},
	{"Elu", single(elu), "alpha", ""},
	{"Equal", comparison("=="), "", ""},
	{"Erf", formula(func(x tensor) tensor { return x.onFloats(func(x tensor) tensor { return x.apply("erf") }) }), "", ""},
	{"Exp", unary("exp"), "", ""},
	{"Expand", movesLabels(expand), "", ""},
	{"EyeLike", single(eyeLike), "dtype k", ""},
	{"Flatten", movesLabels(flatten), "axis", ""},
	{"Floor", unary("floor"), "", ""},
	{"GRU", gruCell.convert, recurrentAttributes + " linear_before_reset", recurrentNote},
	{"Gather", movesLabels(gather), "axis", indexNote},
	{"GatherElements", single(gatherElements), "axis", indexNote},
	{"GatherND", single(gatherND), "batch_dims", indexNote},
	{"Gelu", single(gelu), "approximate=none|tanh", ""},
	{"Gemm", single(gemm), "alpha beta transA transB", ""},
	{"GlobalAveragePool", globalPool("mean"), "", ""},
	{"GlobalMaxPool", globalPool("amax"), "", ""},
	{"Greater", comparison(">"), "", ""},
	{"GreaterOrEqual", comparison(">="), "", ""},
	{"GridSample", single(gridSample), "align_corners mode=bilinear|linear|nearest padding_mode=zeros|border|reflection", ""},
	{"GroupNormalization", single(groupNorm), "epsilon num_groups stash_type", ""},
	{"HammingWindow", cosineWindow(25.0/46, 21.0/46, 0), "output_datatype=1 periodic=0|1", ""},
	{"HannWindow", cosineWindow(0.5, 0.5, 0), "output_datatype=1 periodic=0|1", ""},
	{"HardSigmoid", single(hardSigmoid), "alpha beta", ""},
	{"HardSwish", layer("hardswish"), "", ""},
	{"Hardmax", normalising(hardmax), "axis", ""},
	{"Identity", func(n *node) []value { return n.inputs }, "", ""},
	{"If", branch, "else_branch then_branch", "On computed values both branches run, and must give equal shapes."},
	{"InstanceNormalization", single(instanceNorm), "epsilon", ""},
	{"IsInf", single(isInf), "detect_negative=0|1 detect_positive=0|1", ""},
	{"IsNaN", formula(func(x tensor) tensor { return x.apply("is_missing").as(boolKind) }), "", ""},
	{"LRN", single(localResponseNorm), "alpha beta bias size", ""},
	{"LSTM", lstmCell.convert, recurrentAttributes + " input_forget=0", recurrentNote + " No peepholes."},
	{"LayerNormalization", layerNorm, "axis epsilon stash_type", ""},
	{"LeakyRelu", single(leakyRelu), "alpha", ""},
	{"Less", comparison("<"), "", ""},
	{"LessOrEqual", comparison("<="), "", ""},
	{"Log", unary("log"), "", ""},
	{"LogSoftmax", normalising(logSoftmax), "axis", ""},
	{"Loop", loop, "body", "Unrolled, so the trips must be known at import."},
	{"LpNormalization", single(lpNorm), "axis p=1|2", ""},
	{"LpPool", single(lpPool), windowAttributes + " ceil_mode=0 p", ""},
	{"MatMul", single(matMul), "", ""},
	{"MatMulInteger", single(matMulInteger.convert), "", ""},
	{"Max", arithmetic("maximum"), "", ""},
	{"MaxPool", single(maxPool), windowAttributes + " ceil_mode storage_order", "Without the indices."},
	{"Mean", single(average), "", ""},
	{"MeanVarianceNormalization", single(meanVarianceNorm), "axes", ""},
	{"Min", arithmetic("minimum"), "", ""},
	{"Mish", layer("mish"), "", ""},
	{"Mod", single(modulo), "fmod", ""},
	{"Mul", multiply, "", ""},
	{"Multinomial", single(multinomial), "dtype sample_size seed", randomNote},
	{"Neg", unary("neg"), "", ""},
	{"NonMaxSuppression", single(nonMaxSuppression), "center_point_box", "The count and the overlap must be known at import."},
	{"NonZero", single(nonZero), "", ""},
	{"Not", formula(func(x tensor) tensor { return x.by("==", 0) }), "", ""},
	{"OneHot", single(oneHot), "axis", ""},
	{"Or", comparison("maximum"), "", ""},
	{"PRelu", single(prelu), "", ""},
	{"Pad", single(pad), "mode=constant|reflect|edge|wrap pads value", ""},
	{"Pow", single(power), "", ""},
	{"QLinearConv", single(qLinearConv), windowAttributes + " group", ""},
	{"QLinearMatMul", single(qLinearMatMul), "", ""},
	{"QuantizeLinear", single(quantise), "axis block_size output_dtype saturate", "To integers of up to 16 bits."},
	{"RMSNormalization", single(rmsNorm), "axis epsilon stash_type", ""},
	{"RNN", rnnCell.convert, recurrentAttributes, recurrentNote},
	{"RandomNormal", single(randomNormal), "dtype mean scale seed shape", randomNote},
	{"RandomNormalLike", single(randomNormal), "dtype mean scale seed", randomNote},
	{"RandomUniform", single(randomUniform), "dtype high low seed shape", randomNote},
	{"RandomUniformLike", single(randomUniform), "dtype high low seed", randomNote},
	{"Range", single(numberRange), "", ""},
	{"Reciprocal", formula(func(x tensor) tensor { return x.with(x.scalar(1).base.Apply("/", x.base)) }), "", ""},
	{"ReduceL1", reduction(normL1), reduceAttributes, ""},
	{"ReduceL2", reduction(normL2), reduceAttributes, ""},
	{"ReduceLogSum", reduction(logSum), reduceAttributes, ""},
	{"ReduceLogSumExp", reduction(logSumExp), reduceAttributes, ""},
	{"ReduceMax", reduction(reducer("amax")), reduceAttributes, ""},
	{"ReduceMean", reduction(mean), reduceAttributes, ""},
	{"ReduceMin", reduction(reducer("min")), reduceAttributes, ""},
	{"ReduceProd", reduction(multiplyAlong), reduceAttributes, ""},
	{"ReduceSum", reduction(reducer("sum")), reduceAttributes, ""},
	{"ReduceSumSquare", reduction(sumOfSquares), reduceAttributes, ""},
	{"Relu", formula(relu), "", ""},
	{"Reshape", movesLabels(reshape), "allowzero", ""},
	{"Resize", single(resize), "antialias axes " +
		"coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|tf_half_pixel_for_nn " +
		"cubic_coeff_a exclude_outside extrapolation_value keep_aspect_ratio_policy=stretch|not_larger|not_smaller mode=nearest|linear|cubic " +
		"nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil", "With `align_corners`, scales must give whole sizes."},
	{"RotaryEmbedding", single(rotaryEmbedding), "interleaved num_heads rotary_embedding_dim", ""},
	{"Round", unary("round"), "", ""},
	{"STFT", single(stft), "onesided", ""},
	{"Scan", scan, "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions", "From opset 9. Its body cannot hold another recurrence."},
	{"Scatter", single(scatterElements), "axis", scatterNote},
	{"ScatterElements", single(scatterElements), "axis " + scatterAttributes, scatterNote},
	{"ScatterND", single(scatterND), scatterAttributes, scatterNote},
	{"Selu", single(selu), "alpha gamma", ""},
	{"SequenceAt", single(sequenceAt), "", ""},
	{"SequenceConstruct", func(n *node) []value { return []value{sequence(n.tensors())} }, "", ""},
	{"SequenceEmpty", func(*node) []value { return []value{sequence{}} }, "dtype", ""},
	{"SequenceInsert", sequenceInsert, "", ""},
	{"SequenceLength", single(func(n *node) tensor { return plain(n.b.Scalar(float64(len(n.sequence()))), int64Kind) }), "", ""},
	{"Shape", single(shapeOf), "end start", ""},
	{"Shrink", single(shrink), "bias lambd", ""},
	{"Sigmoid", unary("sigmoid"), "", ""},
	{"Sign", unary("sign"), "", ""},
	{"Sin", unary("sin"), "", ""},
	{"Sinh", layer("sinh"), "", ""},
	{"Size", single(sizeOf), "", ""},
	{"Slice", movesLabels(slice), "axes ends starts", ""},
	{"Softmax", normalising(softmax), "axis", ""},
	{"Softplus", unary("softplus"), "", ""},
	{"Softsign", layer("softsign"), "", ""},
	{"SpaceToDepth", single(spaceToDepth), "blocksize", ""},
	{"Split", split, "axis num_outputs split", ""},
	{"SplitToSequence", splitToSequence, "axis keepdims", ""},
	{"Sqrt", unary("sqrt"), "", ""},
	{"Squeeze", movesLabels(squeeze), "axes", ""},
	{"Sub", arithmetic("-"), "", ""},
	{"Sum", arithmetic("+"), "", ""},
	{"Swish", single(swish), "alpha", ""},
	{"Tan", formula(func(x tensor) tensor { return x.apply("sin").apply("/", x.apply("cos")) }), "", ""},
	{"Tanh", unary("tanh"), "", ""},
	{"ThresholdedRelu", single(thresholdedRelu), "alpha", ""},
	{"Tile", single(tile), "", ""},
	{"TopK", topK, "axis k largest sorted", "Its time grows with the square of the axis."},
	{"Transpose", movesLabels(transpose), "perm", ""},
	{"Trilu", single(trilu), "upper", ""},
	{"Unsqueeze", movesLabels(unsqueeze), "axes", ""},
	{"Upsample", single(resize), "mode=nearest|linear scales", ""},
	{"Where", joinsLabels(1, func(n *node) tensor { return n.input(0).where(n.input(1), n.input(2)) }), "", ""},
	{"Xor", comparison("!="), "", ""},
}
