package clock

import (
	"math/rand/v2"
	"regexp"
	"testing"
	"time"
)

const logLayout = "02/Jan/2006:15:04:05 -0700"

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	loaded, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestSpellings(t *testing.T) {
	c := New(zone(t, "America/New_York"))
	for text, want := range map[string]string{
		"2024-03-01":                  "2024-03-01T05:00:00Z",
		"2024-07-01 10:00":            "2024-07-01T14:00:00Z",
		" 2024-07-01T10 ":             "2024-07-01T14:00:00Z",
		"2024-03-01T10:00:00,5+0530":  "2024-03-01T04:30:00.5Z",
		"2024-03-01 10:00:00 -08":     "2024-03-01T18:00:00Z",
		"2024-03-01 10:00:00 UTC":     "2024-03-01T10:00:00Z",
		"20240301T100000Z":            "2024-03-01T10:00:00Z",
		"2024-02-29T24:00:00Z":        "2024-03-01T00:00:00Z",
		"2016-12-31T23:59:60Z":        "2016-12-31T23:59:59Z",
		"2024-11-03T01:30:00":         "2024-11-03T05:30:00Z", // shown twice
		"2024-03-10T02:30:00":         "2024-03-10T07:30:00Z", // skipped
		"30/May/2013:17:38:20 +0800":  "2013-05-30T09:38:20Z",
		"30/MAY/2013:17:38:20.25 +08": "2013-05-30T09:38:20.25Z",
		"1625011200":                  "2021-06-30T00:00:00Z",
		"-0.25":                       "1969-12-31T23:59:59.75Z",
	} {
		if at, ok := c.Parse([]byte(text)); !ok || c.Time(at).UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q: got %v, %v, want %s", text, c.Time(at).UTC(), ok, want)
		}
	}
	for _, text := range []string{
		"", "01/02/2024", "2023-02-29", "2024-03-01T25:00", "20240301", "1e9", "31/Apr/2013:17:38:20 +0800",
	} {
		if at, ok := c.Parse([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, c.Time(at))
		}
	}
}

func TestLoadZone(t *testing.T) {
	for name, want := range map[string]int{"utc": 0, "Z": 0, "+08:00": 480, "-0330": -210, "+8": 480, "UTC+5:30": 330, "Asia/Kathmandu": 345} {
		if _, offset := time.Unix(1e9, 0).In(zone(t, name)).Zone(); offset != want*60 {
			t.Errorf("%s: got offset %d s, want %d min", name, offset, want)
		}
	}
	for _, name := range []string{"", "Mars/Olympus", "+25", "8"} {
		if _, err := LoadZone(name); err == nil {
			t.Errorf("%q is a zone", name)
		}
	}
}

// The plain way to cut a time is to step back while its label stays the same.
func TestCutsAroundChangesOfOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "-03:30", "Europe/Berlin", "America/Sao_Paulo", "America/Havana", "Australia/Lord_Howe", "Australia/Adelaide", "Pacific/Apia"} {
		c := New(zone(t, name))
		for range 60 {
			seconds := random.Int64N(3e9)
			if _, change := c.Time(Instant{Seconds: seconds}).ZoneBounds(); !change.IsZero() {
				seconds = change.Unix()
			}
			reach := []int64{7200, secondsPerDay}[random.IntN(2)]
			seconds += random.Int64N(2*reach) - reach
			for layout, cut := range map[string]func(int64) int64{"15:04 -0700": c.Minute, "15 -0700": c.Hour, time.DateOnly: c.Day} {
				label := func(seconds int64) string { return c.Time(Instant{Seconds: seconds}).Format(layout) }
				want := seconds - modulo(seconds, 60)
				for own := label(seconds); label(want-60) == own; {
					want -= 60
				}
				if got := cut(seconds); got != want {
					t.Fatalf("%v cut to %s: got %v, want %v", c.Time(Instant{Seconds: seconds}), layout, c.Time(Instant{Seconds: got}), c.Time(Instant{Seconds: want}))
				}
			}
		}
	}
}

// What time.Parse takes beyond these, such as a one-digit hour, is not ISO 8601.
var (
	strictISO = regexp.MustCompile(`^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):\d\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)
	strictLog = regexp.MustCompile(`^\d\d/\w{3}/\d{4}:([01]\d|2[0-3]):\d\d:[0-5]\d [+-]([01]\d|2[0-3])[0-5]\d$`)
)

func FuzzTime(f *testing.F) {
	f.Add("30/May/2013:17:38:20 +0800", "30/May/2013:23:59:59 +0800")
	f.Add("30/May/2013:17:38:20 +0800", "30/May/2013:17:38:20 -0800")
	f.Add("30/May/2013:17:38:20 +0800", "30/May/2013:17:38:20x+0800")
	f.Add("29/Feb/1900:00:00:00 +0000", "2000-02-29T10:00:00.123456789123+05:30")
	f.Add("2024-03-01T10:15:00Z", "2024-03-01T23:59:59Z")
	f.Add("2024-03-01T10:15:00Z", "2024-02-30T23:59:59Z")
	f.Add("1625011200.5", "0000-01-01T00:00:00Z")
	f.Fuzz(func(t *testing.T, earlier, text string) {
		c := New(time.UTC)
		c.Parse([]byte(earlier))
		got, ok := c.Parse([]byte(text))
		if fresh, freshOK := New(time.UTC).Parse([]byte(text)); ok != freshOK || ok && got != fresh {
			t.Fatalf("%q reads differently after %q", text, earlier)
		}
		for layout, strict := range map[string]*regexp.Regexp{time.RFC3339: strictISO, logLayout: strictLog} {
			if want, err := time.Parse(layout, text); strict.MatchString(text) && (ok != (err == nil) || ok && !c.Time(got).Equal(want)) {
				t.Fatalf("%q: got %v, %v, want %v, %v", text, c.Time(got), ok, want, err)
			}
		}
	})
}
