package elaborate_test

import (
	"testing"

	"github.com/netc/netc/ir"
	"github.com/netc/netc/passes/elaborate"
)

func TestArchitectures(t *testing.T) {
	for _, c := range []struct {
		file       string
		parameters int
		oneName    string
		small      bool // enough for finite differences
	}{
		{"lenet5", 61_706, "c5.weight", true},
		{"alexnet", 61_100_840, "classifier.6.bias", false},
		{"googlenet", 6_998_552, "inception4e.branch3.1.conv.bias", false},
		{"googlenet_bn", 6_624_904, "inception3a.branch4.1.bn.running_var", false},
		{"resnet18", 11_689_512, "layer2.0.downsample.1.weight", false},
		{"densenet121", 7_978_856, "features.denseblock3.denselayer24.conv2.weight", false},
		{"mobilenet", 4_231_976, "block.12.pointwise.bn.bias", false},
		{"autoencoder", 1_337, "decode2.bias", true},
	} {
		t.Run(c.file, func(t *testing.T) {
			model, err := elaborate.File("../../examples/architectures/" + c.file + ".net")
			n := verified(t, 1, model, err)
			n.variable(c.oneName)
			updated := map[*ir.Variable]bool{}
			for _, update := range n.Training.Updates {
				updated[update.To] = true
			}
			parameters := 0
			for _, v := range n.Weights {
				if v.Role == ir.Parameter {
					parameters += v.Shape.Len()
				}
				if !updated[v] {
					t.Errorf("training leaves %s alone", v.Name)
				}
			}
			if parameters != c.parameters {
				t.Errorf("%d parameters, want %d", parameters, c.parameters)
			}
			if c.small {
				for _, v := range n.Weights {
					if v.Init.Uniform == 0 {
						n.set(v.Name, fill(v.Name, v.Shape.Len())...) // a zero bias puts relu on its corner
					}
				}
				n.checkGradients()
			}
		})
	}
}

func BenchmarkDenseNet(b *testing.B) {
	for b.Loop() {
		if _, err := elaborate.File("../../examples/architectures/densenet121.net"); err != nil {
			b.Fatal(err)
		}
	}
}
