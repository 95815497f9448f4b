// Package data reads examples from tables, tensor files and folders of pictures or sounds, and writes predictions.
//
// [Open] takes some [Source] files and a net's [Need]. It finds a rowReader for each file, whose rows it joins into
// chunks, each a [Set] with a [Column] for each variable. The first word of a file's name is its group:
//
//	read      that loop: which file supplies what, how its format is told, and the keys and samples of its rows
//	set       examples in memory
//	need      what the net asks of them, and the checks of lengths, ranges, rounding and missing values
//	table     CSV, JSON Lines and Parquet as rows of cells under a header, and the windows of a series
//	cell      the text of a cell as a number, a class, a time, an amount or tokens
//	tensor    NumPy, safetensors and IDX
//	media     pictures, masks and sounds, alone or in folders
//	write     predictions, as a table or as tensors
//	text      how the user's text is compared and quoted
//
// A new format is a case in read_content.go, which tells it by its first bytes, and in read_source.go, which opens it.
// Package chrono orders a table's times, and package wav decodes sounds.
package data
