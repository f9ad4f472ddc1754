package clock

import (
	"strconv"
	"testing"
	"time"

	"github.com/itchyny/timefmt-go"
	"pgregory.net/rapid"
)

func TestSpellingsOfPeople(t *testing.T) {
	c := New(time.UTC)
	for want, texts := range map[string][]string{
		"2024-03-01T00:00:00Z": {
			"2024/03/01", "2024-3-1", "2024.03.01", "2024. 3. 1.", "01.03.2024", "1.3.2024", "1-Mar-2024", "1-Mar-24", "01MAR2024", "Mar 1 2024",
			"March 1st, 2024", "Mar. 1, 2024", "Friday, 1 March 2024", "1st of March 2024", "1. März 2024", "1 de marzo de 2024", "1er mars 2024",
			"2024-Mar-01", "2024年3月1日", "2024년 3월 1일", "2024-03", "March 2024", "2024-W09-5", "Mar-01-2024",
		},
		"2024-03-01T09:05:00Z": {"2024-03-01 9:05", "2024-03-01  9:05 am", "Mar 1, 2024, 9:05\u202fAM", "1.3.2024, 9.05 Uhr", "202403010905", "20240301 0905"},
		"2024-03-01T22:15:00Z": {
			"March 1, 2024 at 10:15 p.m.", "Fri, 01 Mar 2024 22:15:00 GMT", "Fri, 1 Mar 2024 17:15:00 EST", "Fri Mar  1 22:15:00 2024",
			"Fri Mar  1 23:15:00 CET 2024", "Fri Mar 01 22:15:00 +0000 2024", "Fri Mar 1 23:15:00 2024 +0100", "2024-03-01 23:15:00 +0100 CET",
			"Fri Mar 01 2024 23:15:00 GMT+0100 (Central European Standard Time)", "2024-03-01T23:15+01:00[Europe/Paris]", "2024-03-01 23:15 UTC+1",
			"01-MAR-24 10.15.00.000000 PM", "01MAR2024:22:15:00", "2024:03:01 22:15:00", "2024-03-01_22-15-00", "20240301-22:15:00",
			"20240301221500", "[01/Mar/2024:22:15:00 +0000]", "1709331300000", "1709331300000000", "1709331300000000000",
		},
		"2024-03-01T10:15:00.123Z": {"2024-03-01 10:15:00,123", "2024/03/01 10:15:00.123", "1709288100123", "20240301101500123"},
		"2024-03-25T00:00:00Z":     {"25/03/2024", "3/25/2024", "03-25-2024", "3/25/24", "25/3/2024 12 AM"},
		"2024-04-01T00:00:00Z":     {"2024-Q2", "2024Q2", "2024-W14"},
		"1966-10-31T14:13:19.999Z": {"-100000000001"},
		"9999-12-31T23:59:59Z":     {"253402300799"},
	} {
		for _, text := range texts {
			if at, ok := c.Parse([]byte(text)); !ok || c.Time(at).Format(time.RFC3339Nano) != want {
				t.Errorf("%q: got %v, %v, want %s", text, c.Time(at), ok, want)
			}
			data := []byte(text)
			if testing.AllocsPerRun(1, func() { c.Parse(data) }) > 0 {
				t.Errorf("%q allocates", text)
			}
		}
	}
	for _, text := range []string{
		"03/01/2024", "25/03/24", "01.03.24", "03.25.2024", "31/02/2024", "Mar 1", "Mar 1 10:15", "1 Mar 10:15", "Mar-24", "1 Jui 2024", "10:15:00", "1.2.3",
		"2024-03-01 13:00 PM", "2024-03-01 10:00 CST", "2024/03/01 10-15", "2024-03-01T", "2024-03-01 to 2024-03-02", "2024-W54", "2024-Q5", "192.0.2.1", "1/3-2024",
		"99999999999999999999", "2024-13", "2024-03-011",
	} {
		if at, ok := c.Parse([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, c.Time(at))
		}
	}
}

func TestAbbreviationOfTheClocksOwnZone(t *testing.T) {
	for name, want := range map[string]int{"America/Chicago": 16, "Asia/Shanghai": 2} {
		c := New(zone(t, name))
		if at, ok := c.Parse([]byte("2024-03-01 10:00 CST")); !ok || c.Time(at).UTC().Hour() != want {
			t.Errorf("%s: got %v, %v", name, c.Time(at).UTC(), ok)
		}
	}
}

func drawTime(t *rapid.T, precision time.Duration) time.Time {
	offset := rapid.IntRange(-48, 56).Draw(t, "quarters") * 900
	micros := rapid.Int64Range(3e14, 3e15).Draw(t, "micros")
	return time.UnixMicro(micros).Truncate(precision).In(time.FixedZone("", offset))
}

// What another implementation of strftime prints is read back, both by its
// pattern and, given only the order, without it.
func TestPrintedTimesAreReadBack(t *testing.T) {
	dates := map[string]Order{
		"%Y/%m/%d": AnyOrder, "%Y-%-m-%-d": AnyOrder, "%d.%m.%Y": AnyOrder, "%e-%b-%y": AnyOrder, "%A, %B %-d, %Y": AnyOrder, "%a %d %^b %Y": AnyOrder,
		"%d/%m/%Y": DayFirst, "%-d-%-m-%y": DayFirst, "%D": MonthFirst, "%-m/%-d/%Y": MonthFirst, "%y/%m/%d": YearFirst, "%Y%m%d": AnyOrder, "%Y.%j": 0,
	}
	times := map[string]time.Duration{" %k:%M": time.Minute, " %T": time.Second, " %-I:%M:%S %p": time.Second, "T%T.%f": time.Microsecond, " %H%M%S": time.Second}
	for date, order := range dates {
		for ofDay, precision := range times {
			rapid.Check(t, func(t *rapid.T) {
				want := drawTime(t, precision)
				suffix := rapid.SampledFrom([]string{"", " %z", "%:z"}).Draw(t, "zone")
				c := New(time.UTC)
				if suffix == "" {
					c = New(want.Location())
				}
				text := []byte(timefmt.Format(want, date+ofDay+suffix))
				format, err := NewFormat(date + ofDay + suffix)
				if err != nil {
					t.Fatal(err)
				}
				if got, ok := c.ParseFormat(text, format); !ok || !c.Time(got).Equal(want) {
					t.Fatalf("%s by its pattern: got %v, %v", text, c.Time(got), ok)
				}
				if got, ok := c.ParseOrdered(text, order); order != 0 && (!ok || !c.Time(got).Equal(want)) {
					t.Fatalf("%s by its order: got %v, %v", text, c.Time(got), ok)
				}
				if got, ok := c.Parse(text); ok && !c.Time(got).Equal(want) {
					t.Fatalf("%s was guessed to be %v", text, c.Time(got))
				}
			})
		}
	}
}

func TestUnixTimesInEveryUnit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := New(time.UTC)
		for name, unit := range map[string]time.Duration{"unix": time.Second, "unix_ms": time.Millisecond, "unix_us": time.Microsecond, "unix_ns": 1} {
			want := drawTime(t, unit)
			text := strconv.AppendInt(nil, want.UnixNano()/int64(unit), 10)
			format, _ := NewFormat(name)
			bySize, sizeOK := c.Parse(text)
			byName, nameOK := c.ParseFormat(text, format)
			if !sizeOK || !nameOK || bySize != byName || !c.Time(bySize).Equal(want) {
				t.Fatalf("%s: got %v and %v, want %v", text, c.Time(bySize), c.Time(byName), want)
			}
		}
	})
}

func TestFormats(t *testing.T) {
	c := New(time.UTC)
	for _, e := range [][3]string{
		{"unix_ms", "-1", "1969-12-31T23:59:59.999Z"}, {"unix", "20240301", "1970-08-23T06:18:21Z"}, {"unix", "1709288100123", ""},
		{"excel", "45352.4270833333", "2024-03-01T10:15:00Z"}, {"excel", "45352,5", "2024-03-01T12:00:00Z"}, {"excel", "60", ""},
		{"ymd", "20240301", "2024-03-01T00:00:00Z"}, {"mdy", "01.03.2024", "2024-01-03T00:00:00Z"}, {"dmy", "03/25/2024", ""},
		{"%Y%m", "202403", "2024-03-01T00:00:00Z"}, {"%d/%m/%Y", "31/02/2024", ""}, {"%d/%m/%Y", "01/03/24", ""}, {"%Y %j", "2023 366", ""},
		{"%F %R %Z", "2024-03-01 10:00 XYZ", ""}, {"%F %I %p", "2024-03-01 13 AM", ""},
	} {
		format, err := NewFormat(e[0])
		if err != nil {
			t.Fatal(err)
		}
		if at, ok := c.ParseFormat([]byte(e[1]), format); ok != (e[2] != "") || ok && c.Time(at).Format(time.RFC3339Nano) != e[2] {
			t.Errorf("%q: got %v, %v", e, c.Time(at), ok)
		}
	}
	for _, pattern := range []string{"", "yyyy-MM-dd", "%H:%M", "%Y-%M-%d", "%F %H:%m", "%F %I:%M", "%F %Q", "%F %"} {
		if _, err := NewFormat(pattern); err == nil {
			t.Errorf("%q is a format", pattern)
		}
	}
}

func TestLongerCuts(t *testing.T) {
	for _, name := range []string{"UTC", "Europe/Berlin", "America/Havana", "America/Asuncion", "Asia/Kathmandu"} {
		c := New(zone(t, name))
		rapid.Check(t, func(t *rapid.T) {
			seconds := rapid.Int64Range(6e8, 2e9).Draw(t, "seconds")
			if _, change := c.Time(Instant{Seconds: seconds}).ZoneBounds(); !change.IsZero() && rapid.Bool().Draw(t, "near a change") {
				seconds = change.Unix() + seconds%20000 - 10000
			}
			check := func(what string, start int64, label func(time.Time) [2]int) {
				at := func(seconds int64) [2]int { return label(c.Time(Instant{Seconds: seconds})) }
				if start > seconds || at(start) != at(seconds) || at(start-1) == at(seconds) {
					t.Fatalf("%v cut to its %s: got %v", c.Time(Instant{Seconds: seconds}), what, c.Time(Instant{Seconds: start}))
				}
			}
			check("5m", c.Interval(seconds, 300), func(t time.Time) [2]int { return [2]int{t.Hour(), t.Minute() / 5} })
			check("6h", c.Interval(seconds, 6*3600), func(t time.Time) [2]int { return [2]int{t.YearDay(), t.Hour() / 6} })
			check("week", c.Interval(seconds, 7*secondsPerDay), func(t time.Time) [2]int { year, week := t.ISOWeek(); return [2]int{year, week} })
			for _, count := range []int{1, 3, 12} {
				check("months", c.Months(seconds, count), func(t time.Time) [2]int { return [2]int{t.Year(), (int(t.Month()) - 1) / count} })
			}
		})
	}
}

// Whatever is read is read the same in an order that it can have, and as the
// standard library prints it.
func FuzzSpelled(f *testing.F) {
	for _, seed := range []string{"3/25/24 1:05 PM", "Fri Mar  1 23:15:00 CET 2024", "2024-W09-5", "1. März 2024", "20240301_101500", "[2024年3月1日]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := New(time.UTC)
		at, ok := c.ParseSpelled([]byte(text), AnyOrder)
		if !ok {
			return
		}
		orders := Orders([]byte(text))
		if again, ok := c.ParseSpelled([]byte(text), orders&-orders); !ok || again != at {
			t.Fatalf("%q is %v, but %v in the order %d", text, c.Time(at), c.Time(again), orders&-orders)
		}
		printed := c.Time(at).Format("Mon, 2 January 2006 3:04:05.999999999 PM")
		if again, ok := c.Parse([]byte(printed)); earliest <= at.Seconds && at.Seconds <= latest && (!ok || again != at) {
			t.Fatalf("%q is not read back", printed)
		}
	})
}

// Where another implementation of strptime reads the same text, they agree.
func FuzzFormat(f *testing.F) {
	f.Add("%d/%m/%Y %H:%M", "1/3/2024 9:05")
	f.Add("%a, %e %b %y %I:%M:%S.%f %p %z", "Fri,  1 Mar 24 10:15:00.5 PM +0100")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		format, err := NewFormat(pattern)
		if err != nil {
			return
		}
		c := New(time.UTC)
		got, ok := c.ParseFormat([]byte(text), format)
		want, err := timefmt.Parse(text, pattern)
		if ok && err == nil && timefmt.Format(want, pattern) == text && timefmt.Format(c.Time(got).In(want.Location()), pattern) != text {
			t.Fatalf("%q as %q: got %v, want %v", text, pattern, c.Time(got), want)
		}
	})
}
