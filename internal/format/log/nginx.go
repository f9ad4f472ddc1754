package log

import (
	"cmp"
	"slices"
	"strings"
)

var nginxField = lazyPattern(`\$(?:([A-Za-z_]\w*|\d)|\{(\w+)(?::(\w+))?\})`)

// nginxVariables are those that have a usual column, or whose values have a shape.
// Any other keeps its name, and holds any text.
var nginxVariables = map[string]variable{
	"remote_addr":         {"client", 0, clientsKind},
	"proxy_protocol_addr": {"client", 1, hostKind},
	"realip_remote_addr":  {"client", 2, hostKind},
	"remote_user":         {"user", 0, userKind},
	"host":                {"vhost", 0, wordKind},
	"http_host":           {"vhost", 1, wordKind},
	"server_name":         {"vhost", 2, wordKind},
	"time_local":          {"time", 0, logTimeKind},
	"time_iso8601":        {"time", 0, timeKind},
	"msec":                {"time", 1, unixKind},
	"request":             {"request", 0, requestKind},
	"request_method":      {"method", 0, methodKind},
	"request_uri":         {"url", 0, pathKind},
	"uri":                 {"path", 0, decodedKind},
	"document_uri":        {"path", 1, decodedKind},
	"args":                {"query", 0, queryKind},
	"query_string":        {"query", 0, queryKind},
	"is_args":             {kind: queryKind},
	"server_protocol":     {"protocol", 0, wordKind},
	"status":              {"status", 0, statusKind},
	"body_bytes_sent":     {"bytes", 0, numberKind},
	"bytes_sent":          {"bytes", 1, numberKind},
	"http_referer":        {"referer", 0, wordKind},
	"http_user_agent":     {"agent", 0, textKind},
}

// nginxKinds lists the other variables whose values have a shape.
var nginxKinds = map[kind][]string{
	numberKind: strings.Fields(`request_time request_length connection connection_requests connection_time remote_port server_port pid
		gzip_ratio bytes_received session_time proxy_protocol_port`),
	numbersKind: strings.Fields(`upstream_status upstream_response_time upstream_connect_time upstream_header_time upstream_queue_time
		upstream_response_length upstream_bytes_sent upstream_bytes_received`),
	listKind: strings.Fields(`upstream_addr http_x_forwarded_for proxy_add_x_forwarded_for`),
	hostKind: strings.Fields(`server_addr`),
	wordKind: strings.Fields(`scheme https pipe hostname request_id req_id ssl_protocol ssl_cipher ssl_server_name upstream_cache_status`),
}

// namedKinds are for the formats that are built in, which write ${name:kind}.
var namedKinds = map[string]kind{
	"word": wordKind, "number": numberKind, "name": hostKind, "host": hostKind, "time": timeKind, "rest": restKind,
}

func nginxVariable(name string) variable {
	if known, ok := nginxVariables[name]; ok {
		return known
	}
	for kind, names := range nginxKinds {
		if slices.Contains(names, name) {
			return variable{kind: kind}
		}
	}
	return variable{}
}

func nginxPieces(format string) (pieces []piece) {
	for _, match := range nginxField().FindAllStringSubmatch(format, -1) {
		text, rest, _ := strings.Cut(format, match[0])
		format = rest
		name := strings.ToLower(cmp.Or(match[1], match[2]))
		field := piece{ownName: name, variable: nginxVariable(name)}
		if kind, ok := namedKinds[match[3]]; ok {
			field.kind = kind
		}
		if field.kind == unixKind {
			field.layout = "unix"
		}
		if name == "time" && field.kind.isTime() {
			field.column = "time"
		}
		pieces = append(appendText(pieces, text), field)
	}
	return appendText(pieces, format)
}

func appendText(pieces []piece, text string) []piece {
	if text == "" {
		return pieces
	}
	return append(pieces, piece{text: text})
}
