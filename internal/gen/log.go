package gen

import "time"

// logLines gives requests in time order, from a changing set of visitors who
// each keep their address and browser.
func logLines(src *source) lineFunc {
	agents := []string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0.0.0 Safari/537.36",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/121.0.0.0 Safari/537.36",
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0.0.0 Mobile Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.3 Mobile/15E148 Safari/604.1",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.2 Safari/605.1.15",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:123.0) Gecko/20100101 Firefox/123.0",
		"Mozilla/5.0 (X11; Linux x86_64; rv:122.0) Gecko/20100101 Firefox/122.0",
		"Mozilla/5.0 (compatible; Crawler/2.1; +https://search.example/bot.html)",
		"curl/8.5.0",
	}
	var visitors [64]uint64
	for i := range visitors {
		visitors[i] = src.random.Uint64()
	}
	var clock logClock
	return func(dst []byte) []byte {
		visitor := &visitors[src.below(uint64(len(visitors)))]
		if src.percent(12) {
			*visitor = scramble(src.zipf(22) + src.below(4096))
		}
		dst = appendAddress(dst, *visitor)
		dst = clock.append(append(dst, " - - ["...), src.now())

		page := src.zipf(16)
		dst = appendPath(append(dst, requestMethod(src)...), page)
		if src.percent(10) {
			dst = appendNumber(dst, "?page=", 1+src.zipf(6))
		}
		dst = appendOutcome(append(dst, ` HTTP/1.1" `...), src, page)

		if src.percent(35) {
			dst = append(dst, ` "-`...)
		} else {
			dst = appendPath(append(dst, ` "https://www.shop.example`...), src.zipf(10))
		}
		dst = append(append(dst, `" "`...), pick(agents, *visitor)...)
		return append(dst, '"')
	}
}

func appendAddress(dst []byte, visitor uint64) []byte {
	dst = appendNumber(dst, "", 1+visitor>>24&0xffff%222)
	dst = appendNumber(dst, ".", visitor>>16&0xff)
	dst = appendNumber(dst, ".", visitor>>8&0xff)
	return appendNumber(dst, ".", visitor&0xff)
}

func requestMethod(src *source) string {
	switch chance := src.below(100); {
	case chance < 93:
		return `] "GET `
	case chance < 99:
		return `] "POST `
	default:
		return `] "HEAD `
	}
}

var pathShapes = [...]struct{ folder, suffix string }{
	{"/blog/", ".html"}, {"/products/", ""}, {"/products/", "/reviews"}, {"/api/v2/", ""},
	{"/static/images/", ".png"}, {"/static/images/", ".jpg"}, {"/static/js/", ".js"}, {"/static/css/", ".css"},
}

func appendPath(dst []byte, page uint64) []byte {
	if page == 0 {
		return append(dst, '/')
	}
	shape := &pathShapes[page%uint64(len(pathShapes))]
	dst = appendWord(append(dst, shape.folder...), 64+page)
	dst = appendWord(append(dst, '-'), scale(scramble(page), 4096))
	return append(dst, shape.suffix...)
}

// appendOutcome appends the status and the size of the reply.
func appendOutcome(dst []byte, src *source, page uint64) []byte {
	switch chance := src.below(1000); {
	case chance < 860:
		traits := scramble(page)
		return appendNumber(dst, "200 ", 300+scale(traits, 2000<<(traits%8)))
	case chance < 930:
		return append(dst, "304 -"...)
	case chance < 955:
		return append(dst, "301 178"...)
	case chance < 990:
		return append(dst, "404 564"...)
	case chance < 995:
		return append(dst, "403 162"...)
	default:
		return append(dst, "500 579"...)
	}
}

// A logClock formats a time once a minute, and patches in the seconds.
type logClock struct {
	minute uint64
	prefix []byte
}

func (c *logClock) append(dst []byte, unix uint64) []byte {
	if minute := unix / 60; minute != c.minute {
		c.minute = minute
		c.prefix = time.Unix(int64(unix), 0).UTC().AppendFormat(c.prefix[:0], "02/Jan/2006:15:04:")
	}
	second := byte(unix % 60)
	dst = append(append(dst, c.prefix...), '0'+second/10, '0'+second%10)
	return append(dst, " +0000"...)
}
