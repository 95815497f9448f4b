package starter

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/dustin/go-humanize/english"

	"github.com/netc/netc/dsl"
	"github.com/netc/netc/internal/input/data"
)

// maskPlan fills in masks.net.tmpl.
type maskPlan struct {
	Name, Folder    string
	Files, Classes  int
	Pictures, Masks string // the names of their folders, in quotes
	pictureShape
	recipe
}

var (
	pictureFolder = regexp.MustCompile(`(?i)^(\w+[ _-])?(image|img|photo|picture|frame|input|jpegimage)s?$`)
	maskFolder    = regexp.MustCompile(`(?i)^(\w+[ _-])?(mask|label|annotation|segmentation|segmentationclass|target|trimap|gt|ground[ _-]?truth)s?$`)
)

// pairedFolders are those of pictures and of their masks.
type pairedFolders struct{ pictures, masks string }

// findPairedFolders goes by both names, since one alone may be that of a class, as mask is beside no_mask.
func findPairedFolders(dir string) (f pairedFolders, found bool) {
	entries, _ := os.ReadDir(dir) // the search for pictures reports a fault
	for _, entry := range entries {
		switch name := entry.Name(); {
		case pictureFolder.MatchString(name):
			f.pictures = cmp.Or(f.pictures, name)
		case maskFolder.MatchString(name):
			f.masks = cmp.Or(f.masks, name)
		}
	}
	return f, f.pictures != "" && f.masks != ""
}

func forMasks(o Options, folders pairedFolders, base *published) (*Net, error) {
	const poolings = 8 // by which the net divides each side
	if base != nil {
		return nil, base.unsuited("masks")
	}
	pictures, err := data.Images.List(filepath.Join(o.Path, folders.pictures))
	if err != nil {
		return nil, err
	}
	classes, err := maskClasses(pictures, filepath.Join(o.Path, folders.masks))
	if err != nil {
		return nil, err
	}
	shape, err := chooseShape(spreadSample(pictures))
	if err != nil {
		return nil, err
	}
	shape.Height = max(shape.Height-shape.Height%poolings, poolings)
	shape.Width = max(shape.Width-shape.Width%poolings, poolings)
	path, err := dataSetPath(o.Path)
	if err != nil {
		return nil, err
	}
	return render("masks", &maskPlan{
		Name: netName(path), Folder: data.Plain(filepath.Base(path)), Files: len(pictures), Classes: classes,
		Pictures: dsl.Quote(folders.pictures), Masks: dsl.Quote(folders.masks), pictureShape: shape, recipe: maskRecipe(len(pictures)),
	})
}

// maskClasses reads every mask, since a class may be in only one.
func maskClasses(pictures []data.File, dir string) (int, error) {
	masks, err := data.Images.List(dir)
	if err != nil {
		return 0, err
	}
	if masks, err = data.PairFiles(pictures, masks); err != nil {
		return 0, err
	}
	greatest, areBlackAndWhite := 0, true
	for _, file := range masks {
		mask, err := data.ReadMask(file.Path)
		if err != nil {
			return 0, err
		}
		greatest = max(greatest, mask.Greatest())
		areBlackAndWhite = areBlackAndWhite && (mask.Greatest() == 0 || mask.IsBlackAndWhite())
	}
	switch {
	case greatest == 0:
		return 0, fmt.Errorf("the masks in %s are all black, so there is nothing to learn", data.Plain(dir))
	case areBlackAndWhite:
		return 2, nil
	}
	return greatest + 1, nil
}

func (p *maskPlan) notes() []string {
	return []string{fmt.Sprintf("predicts one of %d classes for each pixel, from %s as %s", p.Classes, english.Plural(p.Files, "image", ""), p.Shape())}
}
