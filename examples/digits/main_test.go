package main

func Example_main() {
	main()
	// Output: the drawing shows a 2
}
