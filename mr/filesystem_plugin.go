package mr

// Plugin lets package storage find the optional methods that the wrapper hides.
func (p pluggedSystem) Plugin() any { return p.FileSystem }
