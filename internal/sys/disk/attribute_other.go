//go:build !linux && !darwin

package disk

func attribute(string, string) []byte           { return nil }
func setAttribute(string, string, []byte) error { return nil }
