package clock

import (
	"fmt"
	"testing"
	"time"
)

func TestISODays(t *testing.T) {
	for _, year := range []int{1, 999, 1900, 1969, 2000, 2023, 2024, 9999} {
		for monthAndDay := range 1400 {
			text := fmt.Sprintf("%04d-%02d-%02d", year, monthAndDay/100, monthAndDay%100)
			want, err := time.Parse(time.DateOnly, text)
			if got, ok := isoDays([]byte(text)); ok != (err == nil) || ok && got*secondsPerDay != want.Unix() {
				t.Fatalf("%s: got %d, %t", text, got, ok)
			}
		}
	}
	for _, text := range []string{"2024-0:-01", "2024/03/01", "20/4-03-01", "2024-03-1 "} {
		if _, ok := isoDays([]byte(text)); ok {
			t.Errorf("%q was read", text)
		}
	}
}
