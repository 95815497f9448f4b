package onnx

import "strings"

const (
	activationAttribute = "activation=Clip|Elu|HardSigmoid|HardSwish|LeakyRelu|Relu|Selu|Sigmoid|Softplus|Softsign|Tanh|ThresholdedRelu"
	fusedAttributes     = "mask_filter_value num_heads scale unidirectional"
)

// microsoftOperators is ONNX Runtime's own, which its optimiser and its quantiser write.
var microsoftOperators = []operator{
	{"SimplifiedLayerNormalization", single(rmsNorm), "axis epsilon stash_type", "ONNX Runtime's name for RMSNormalization."},
	{"com.microsoft.Attention", projectedAttention, fusedAttributes + " do_rotary=0 past_present_share_buffer=0 qkv_hidden_sizes", ""},
	{"com.microsoft.BiasGelu", single(biasGelu), "", ""},
	{"com.microsoft.DequantizeLinear", single(dequantise), "axis", ""},
	{"com.microsoft.DynamicQuantizeLSTM", dynamicQuantiseLSTM, strings.TrimSuffix(recurrentAttributes, "layout") + "input_forget=0",
		"As LSTM. Only its weights are rounded."},
	{"com.microsoft.DynamicQuantizeMatMul", single(dynamicQuantiseMatMul), "", "Each example is quantised as it would be alone."},
	{"com.microsoft.EmbedLayerNormalization", embedLayerNorm, "epsilon mask_index_type", ""},
	{"com.microsoft.FastGelu", single(fastGelu), "", ""},
	{"com.microsoft.FusedConv", single(fusedConv), windowAttributes + " group activation_params " + activationAttribute, ""},
	{"com.microsoft.FusedGemm", single(fusedGemm), "alpha beta transA transB activation_alpha activation_beta activation_gamma " + activationAttribute, ""},
	{"com.microsoft.FusedMatMul", single(fusedMatMul), "alpha transA transB transBatchA transBatchB", ""},
	{"com.microsoft.GatherBlockQuantized", single(gatherBlocks), "bits=2|4|8 block_size gather_axis quantize_axis", indexNote},
	{"com.microsoft.Gelu", layer("gelu"), "", ""},
	{"com.microsoft.GroupQueryAttention", groupQueryAttention,
		"do_rotary kv_num_heads local_window_size num_heads rotary_interleaved scale smooth_softmax=-1|0 qk_output=0 softcap",
		"Without `head_sink` or `softcap`. A past with spare room gives NaN."},
	{"com.microsoft.MatMulIntegerToFloat", single(matMulIntegerToFloat), "", ""},
	{"com.microsoft.MatMulNBits", single(matMulNBits), "K N accuracy_level bits=2|4|8 block_size",
		"Constant weights, without `g_idx`. The other operand is not rounded, at any `accuracy_level`."},
	{"com.microsoft.MultiHeadAttention", multiHeadAttention, fusedAttributes, "Without `past_sequence_length`, or keys packed with values."},
	{"com.microsoft.QAttention", quantisedAttention, fusedAttributes + " do_rotary=0 past_present_share_buffer=0", ""},
	{"com.microsoft.QEmbedLayerNormalization", quantisedEmbedLayerNorm, "epsilon mask_index_type", ""},
	{"com.microsoft.QGemm", single(qGemm), "alpha transA transB", ""},
	{"com.microsoft.QLinearAdd", onCodes("Add", 2), "", ""},
	{"com.microsoft.QLinearAveragePool", onCodes("AveragePool", 1), windowAttributes + " ceil_mode channels_last=0 count_include_pad", ""},
	{"com.microsoft.QLinearConcat", single(qLinearConcat), "axis", ""},
	{"com.microsoft.QLinearGlobalAveragePool", onCodes("GlobalAveragePool", 1), "channels_last=0", ""},
	{"com.microsoft.QLinearLeakyRelu", onCodes("LeakyRelu", 1), "alpha", ""},
	{"com.microsoft.QLinearMul", onCodes("Mul", 2), "", ""},
	{"com.microsoft.QLinearSigmoid", onCodes("Sigmoid", 1), "", ""},
	{"com.microsoft.QLinearSoftmax", single(qLinearSoftmax), "axis opset", ""},
	{"com.microsoft.QLinearWhere", single(qLinearWhere), "", ""},
	{"com.microsoft.QuantizeLinear", single(quantise), "axis", ""},
	{"com.microsoft.QuickGelu", single(quickGelu), "alpha", ""},
	{"com.microsoft.RotaryEmbedding", single(fusedRotaryEmbedding), "interleaved is_packed_batching=0 num_heads rotary_embedding_dim scale", ""},
	{"com.microsoft.SkipLayerNormalization", skipLayerNorm, "epsilon", ""},
	{"com.microsoft.SkipSimplifiedLayerNormalization", skipSimplifiedLayerNorm, "epsilon", "Without the mean and the deviation."},
	{"com.microsoft.TransposeMatMul", single(fusedMatMul), "alpha transA transB", ""},
}
