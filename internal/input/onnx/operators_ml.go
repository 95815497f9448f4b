package onnx

const (
	transformAttribute = "post_transform=NONE|SOFTMAX|LOGISTIC|SOFTMAX_ZERO|PROBIT"
	kernelAttributes   = "coefficients kernel_params kernel_type=LINEAR|POLY|RBF|SIGMOID rho support_vectors"
	branchAttributes   = "nodes_falsenodeids nodes_featureids nodes_hitrates nodes_missing_value_tracks_true nodes_modes nodes_truenodeids"
	listedAttributes   = branchAttributes + " base_values base_values_as_tensor nodes_hitrates_as_tensor nodes_nodeids nodes_treeids " +
		"nodes_values nodes_values_as_tensor " + transformAttribute
)

// classicalOperators is the domain ai.onnx.ml, which the exporters of scikit-learn, XGBoost and LightGBM write.
var classicalOperators = []operator{
	{"ai.onnx.ml.ArrayFeatureExtractor", movesLabels(arrayFeatureExtractor), "", ""},
	{"ai.onnx.ml.Binarizer", single(binarizer), "threshold", ""},
	{"ai.onnx.ml.CategoryMapper", categoryMapper, "cats_int64s cats_strings default_int64 default_string", ""},
	{"ai.onnx.ml.FeatureVectorizer", single(featureVectorizer), "inputdimensions", ""},
	{"ai.onnx.ml.Imputer", single(imputer), "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64", ""},
	{"ai.onnx.ml.LabelEncoder", labelEncoder, "classes_strings default_float default_int64 default_string default_tensor " +
		"keys_floats keys_int64s keys_strings keys_tensor values_floats values_int64s values_strings values_tensor", ""},
	{"ai.onnx.ml.LinearClassifier", linearClassifier, "classlabels_ints classlabels_strings coefficients intercepts multi_class " + transformAttribute, ""},
	{"ai.onnx.ml.LinearRegressor", single(linearRegressor), "coefficients intercepts targets " + transformAttribute, ""},
	{"ai.onnx.ml.Normalizer", single(normalizer), "norm=MAX|L1|L2", ""},
	{"ai.onnx.ml.OneHotEncoder", single(oneHotEncoder), "cats_int64s cats_strings zeros", "Without `zeros`, a number that is not listed gives NaN."},
	{"ai.onnx.ml.SVMClassifier", svmClassifier,
		"classlabels_ints classlabels_strings prob_a prob_b vectors_per_class " + kernelAttributes + " " + transformAttribute, ""},
	{"ai.onnx.ml.SVMRegressor", single(svmRegressor), "n_supports one_class " + kernelAttributes + " post_transform=NONE", ""},
	{"ai.onnx.ml.Scaler", single(scaler), "offset scale", ""},
	{"ai.onnx.ml.TreeEnsemble", single(treeEnsemble), branchAttributes + " aggregate_function=0|1|2|3 leaf_targetids leaf_weights " +
		"membership_values n_targets nodes_falseleafs nodes_splits nodes_trueleafs post_transform=0|1|2|3|4 tree_roots", ""},
	{"ai.onnx.ml.TreeEnsembleClassifier", treeClassifier, listedAttributes +
		" class_ids class_nodeids class_treeids class_weights class_weights_as_tensor classlabels_int64s classlabels_strings", ""},
	{"ai.onnx.ml.TreeEnsembleRegressor", single(treeRegressor), listedAttributes +
		" aggregate_function=AVERAGE|SUM|MIN|MAX n_targets target_ids target_nodeids target_treeids target_weights target_weights_as_tensor", ""},
	{"ai.onnx.ml.ZipMap", single(func(n *node) tensor { return n.input(0) }), "classlabels_int64s classlabels_strings",
		"Gives the tensor of scores, in the order of the labels."},
}
