package stress

// ClearLists zeroes the slices, other than bytes, that were decoded with a
// *codec.Scratch. Package codec sets it, and so need not export it.
var ClearLists func(scratch any)
