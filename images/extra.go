package images

// This file has the only imports from outside the standard library. It declares nothing,
// so the copy beside a generated package, which is made of declarations, goes without them.
import (
	_ "golang.org/x/image/bmp" // these imports register their formats
	_ "golang.org/x/image/tiff"
)
