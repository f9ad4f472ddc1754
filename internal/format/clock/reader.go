package clock

import "time"

// A reader takes the parts of a time off its text. Once one is missing, the
// values that it returns mean nothing.
type reader struct {
	text   []byte
	at     int
	failed bool
}

func (r *reader) done() bool    { return !r.failed && r.at == len(r.text) }
func (r *reader) atDigit() bool { return r.at < len(r.text) && r.text[r.at]-'0' <= 9 }

func (r *reader) take(c byte) bool {
	if r.at < len(r.text) && r.text[r.at] == c {
		r.at++
		return true
	}
	return false
}

func (r *reader) need(c byte) { r.failed = !r.take(c) || r.failed }

func (r *reader) digits(count int) (n int) {
	for range count {
		if !r.atDigit() {
			r.failed = true
			break
		}
		n = n*10 + int(r.text[r.at]-'0')
		r.at++
	}
	return n
}

func (r *reader) isoDate() (d date) {
	d.year = r.digits(4)
	r.need('-')
	d.month = r.digits(2)
	r.need('-')
	d.day = r.digits(2)
	return d
}

func (r *reader) month() int {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	if name := r.text[r.at:]; len(name) >= 3 {
		r.at += 3
		for i := 0; i < len(names); i += 3 {
			if name[0]|0x20 == names[i] && name[1]|0x20 == names[i+1] && name[2]|0x20 == names[i+2] {
				return i/3 + 1
			}
		}
	}
	return 0
}

func (r *reader) fraction() (nanos int32) {
	r.failed = r.failed || !r.atDigit()
	for unit := int32(1e8); r.atDigit(); unit /= 10 {
		nanos += unit * int32(r.text[r.at]-'0')
		r.at++
	}
	return nanos
}

func (r *reader) timeOfDay() (seconds int, nanos int32) {
	hour, minute, second := r.digits(2), 0, 0
	if r.take(':') || r.atDigit() {
		minute = r.digits(2)
		if r.take(':') || r.atDigit() {
			second = r.digits(2)
			if r.take('.') || r.take(',') {
				nanos = r.fraction()
			}
		}
	}
	seconds = hour*3600 + minute*60 + min(second, 59) // a leap second stays in its minute
	endOfDay := seconds == secondsPerDay && nanos == 0
	r.failed = r.failed || hour > 23 && !endOfDay || minute > 59 || second > 60
	return seconds, nanos
}

func (r *reader) zone() (offset int, zoned bool) {
	if r.at == len(r.text) {
		return 0, false
	}
	r.take(' ')
	if rest := string(r.text[r.at:min(r.at+4, len(r.text))]); rest == "Z" || rest == "z" || rest == "UTC" || rest == "GMT" {
		r.at += len(rest)
		return 0, true
	}
	sign := -1
	if !r.take('-') {
		r.need('+')
		sign = 1
	}
	hours, minutes := r.digits(2), 0
	if r.take(':') || r.atDigit() {
		minutes = r.digits(2)
	}
	r.failed = r.failed || hours > 23 || minutes > 59
	return sign * (hours*3600 + minutes*60), true
}

func isDate(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Day() == day
}

// daysFromCivil counts the days from 1970-01-01 to a date. Its years start in
// March, which puts the leap day last, and 400 years early, to stay positive.
func daysFromCivil(year, month, day int) int64 {
	y, m := uint(year+400), uint(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	const daysTo1970 = 146097 + 719468
	return int64(y*365+y/4-y/100+y/400+(153*(m-3)+2)/5) + int64(day-1) - daysTo1970
}

func civilFromDays(days int64) date {
	year, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	return date{year, int(month), day}
}
