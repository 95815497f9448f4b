// Package must ends an example at an error, so that its code can show the path on which all goes well.
package must

import "log"

// Succeed prints err and exits, unless it is nil.
func Succeed(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Get returns the result of a call that must succeed.
func Get[T any](result T, err error) T {
	Succeed(err)
	return result
}
