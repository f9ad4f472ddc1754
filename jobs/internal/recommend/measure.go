package recommend

import "math"

// A measure is a way to say how alike two items are.
type measure string

const (
	cosine measure = "cosine"
	llr    measure = "llr"
	count  measure = "count"
)

// value is what stands for a rating in the vectors that are compared.
func (m measure) value(rating float64) float64 {
	if m == cosine {
		return rating
	}
	return 1
}

// A similarity is a function of two items' dot product, and of their weights.
type similarity func(dot, a, b float64) float64

func (m measure) among(users int64) similarity {
	switch m {
	case cosine:
		return cosineOf
	case llr:
		return func(both, a, b float64) float64 { return gSquared(both, a, b, float64(users)) }
	default:
		return func(both, _, _ float64) float64 { return both }
	}
}

func cosineOf(dot, a, b float64) float64 {
	if a*b == 0 {
		return 0
	}
	return dot / math.Sqrt(a*b)
}

// gSquared is Dunning's log-likelihood ratio, for two items that a and b of all the users have.
func gSquared(both, a, b, all float64) float64 {
	cell := func(observed, row, column float64) float64 {
		if observed == 0 {
			return 0
		}
		return product(observed, math.Log(observed*all/(row*column)))
	}
	// Added in this order, the result is the same with a and b swapped.
	onlyOne := cell(a-both, a, all-b) + cell(b-both, all-a, b)
	return max(0, 2*(cell(both, a, b)+cell(all-a-b+both, all-a, all-b)+onlyOne))
}

// product is rounded, which keeps processors that can fuse it with a sum from giving other digits.
func product(a, b float64) float64 { return float64(a * b) }
