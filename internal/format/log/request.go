package log

import "bytes"

// A request is the parts of "GET /a?b HTTP/1.1".
type request struct{ method, url, protocol []byte }

// cut sets the parts. What is not a request, such as a TLS handshake sent to a
// plain port, has none.
func (r *request) cut(text []byte) {
	method, url := cutWord(text)
	for _, c := range method {
		if !isLetter(c) && c != '-' && c != '_' {
			*r = request{}
			return
		}
	}
	if n := len(url) - len(" HTTP/1.1"); n > 1 && string(url[n:n+8]) == " HTTP/1." && url[n+8] != ' ' && url[1] != ' ' && url[n-1] != ' ' {
		r.method, r.url, r.protocol = method, url[1:n], url[n+1:]
		return
	}
	var protocol []byte
	url = bytes.TrimRight(url, " ")
	if space := bytes.LastIndexByte(url, ' '); space >= 0 && bytes.HasPrefix(url[space+1:], []byte("HTTP/")) {
		url, protocol = url[:space], url[space+1:]
	}
	url = bytes.Trim(url, " ")
	if protocol == nil && !has(url, '/') {
		*r = request{}
		return
	}
	r.method, r.url, r.protocol = method, url, protocol
}

func withoutQuery(url []byte) []byte {
	if query := bytes.IndexByte(url, '?'); query >= 0 {
		return url[:query]
	}
	return url
}

// withoutHost makes /a of http://example.com:80/a.
func withoutHost(url []byte) []byte {
	scheme, rest, ok := bytes.Cut(url, []byte("://"))
	if !ok || !isName(scheme) {
		return url
	}
	if slash := bytes.IndexByte(rest, '/'); slash >= 0 {
		return rest[slash:]
	}
	return rootPath
}

var rootPath = []byte("/")

// joinURL puts a query after a path, if there is one.
func (s *Scanner) joinURL(path, query []byte) []byte {
	if len(query) == 0 {
		return path
	}
	start := len(s.scratch)
	s.scratch = append(s.scratch, path...)
	if query[0] != '?' {
		s.scratch = append(s.scratch, '?')
	}
	s.scratch = append(s.scratch, query...)
	return s.scratch[start:]
}
