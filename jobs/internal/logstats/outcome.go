package logstats

import (
	"fmt"
	"strconv"
	"strings"
)

// The outcomes of a request, numbered as the parts of --split-outcomes are.
const (
	failed = iota
	succeeded
	undefined
	outcomeCount
)

// outcomes holds the outcome of each three-digit status.
type outcomes [1000]uint8

// parseSuccesses reads a list such as 200,300-399.
func parseSuccesses(list string) (*outcomes, error) {
	var o outcomes
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		low, lowErr := strconv.Atoi(strings.TrimSpace(first))
		high, highErr := strconv.Atoi(strings.TrimSpace(last))
		if lowErr != nil || highErr != nil || low < 100 || low > high || high >= len(o) {
			return nil, fmt.Errorf("%q is not a status from 100 to 999, or a range such as 300-399", item)
		}
		for status := low; status <= high; status++ {
			o[status] = succeeded
		}
	}
	return &o, nil
}

func (o *outcomes) of(status []byte) uint8 {
	if len(status) != 3 {
		return undefined
	}
	hundreds, tens, units := int(status[0]-'0'), int(status[1]-'0'), int(status[2]-'0')
	if max(hundreds, tens, units) > 9 {
		return undefined
	}
	return o[hundreds*100+tens*10+units]
}
