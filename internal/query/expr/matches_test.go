package expr

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestManyMatchesAreThoseOfPackageRegexp(t *testing.T) {
	text := strings.Repeat("aa é\xff\nb", matchesAtOnce+9)
	for _, pattern := range []string{``, `a*`, `\b`, `^a|(b)|(x)`, `(?m)^.`, `(?i)\Ba|$`, `\Qa`} {
		re := regexp.MustCompile(pattern)
		if !slices.EqualFunc(slices.Collect(matches(re, text, true)), re.FindAllStringSubmatchIndex(text, -1), slices.Equal) {
			t.Errorf("the matches of %s differ", pattern)
		}
	}
}
