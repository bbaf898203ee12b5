// A leaf without a frame, under a caller with one.
package main

var sink uint64

//go:noinline
func leaf() {
	for i := uint64(0); i < 80000000; i++ {
		sink = sink*3 + i
	}
}

//go:noinline
func caller() {
	leaf()
	sink++
}

func main() {
	caller()
}
