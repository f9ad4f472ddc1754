//go:build !amd64 || purego

package inflate

func fastestLoop() loop { return portableLoop }
