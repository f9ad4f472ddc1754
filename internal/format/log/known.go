package log

import (
	"bytes"
	"sync"
)

// A knownFormat is one that a program writes unless it is told otherwise. Its
// lines are written as nginx's format strings are, and ${name:kind} says what a
// field of the program's own must hold.
type knownFormat struct {
	title string
	// lines are the forms that one file may mix.
	lines []string
	// more are the fields that were added over the years. A line may end before any.
	more string
	dialect
}

const (
	// awsMore takes what has been added since, which AWS says to expect.
	awsMore = ` ${extra:rest}`

	haproxyStart = `${remote_addr:host}:${client_port:number} [${time:time}] ${frontend:word} ${backend:word}/${server:word} `
	haproxyEnd   = `${termination_state:word} ${actconn:number}/${feconn:number}/${beconn:number}/${srv_conn:number}/${retries:number} ` +
		`${srv_queue:number}/${backend_queue:number}`
	haproxyHTTP = haproxyStart + `${request_ms:number}/${queue_ms:number}/${connect_ms:number}/${response_ms:number}/${total_ms:number} ` +
		`$status $body_bytes_sent ${request_cookie:word} ${response_cookie:word} ` + haproxyEnd

	ingressRequest  = ` $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" $request_length $request_time `
	ingressUpstream = ` $upstream_addr $upstream_response_length $upstream_response_time $upstream_status`
)

var awsDialect = dialect{escapes: backslashes, absolute: true}

var knownFormats = []knownFormat{
	{
		title: "an AWS Application Load Balancer's log",
		lines: []string{`${type:name} ${time:time} ${elb:word} ${remote_addr:host}:${client_port:number} ${target:host} ` +
			`${request_processing_time:number} ${target_processing_time:number} ${response_processing_time:number} ` +
			`$status ${target_status_code:number} ${received_bytes:number} $bytes_sent "$request" "$http_user_agent" $ssl_cipher $ssl_protocol`},
		more: ` ${target_group_arn:word} "$trace_id" "$domain_name" "$chosen_cert_arn" ${matched_rule_priority:number} ${request_creation_time:time} ` +
			`"$actions_executed" "$redirect_url" "$error_reason" "$target_port_list" "$target_status_code_list" ` +
			`"$classification" "$classification_reason" ${conn_trace_id:word} "$transformed_host" "$transformed_uri" "$request_transform_status"` + awsMore,
		dialect: awsDialect,
	},
	{
		title: "an AWS Classic Load Balancer's log",
		lines: []string{`${time:time} ${elb:word} ${remote_addr:host}:${client_port:number} ${backend:host} ` +
			`${request_processing_time:number} ${backend_processing_time:number} ${response_processing_time:number} ` +
			`$status ${backend_status_code:number} ${received_bytes:number} $bytes_sent "$request"`},
		more:    ` "$http_user_agent" $ssl_cipher $ssl_protocol` + awsMore,
		dialect: awsDialect,
	},
	{
		title: "an AWS Network Load Balancer's log",
		lines: []string{`tls ${version:number} ${time:time} ${elb:word} ${listener:word} ${remote_addr:host}:${client_port:number} ${destination:host} ` +
			`${connection_time:number} ${tls_handshake_time:number} ${received_bytes:number} $bytes_sent ${incoming_tls_alert:word} ` +
			`${chosen_cert_arn:word} ${chosen_cert_serial:word} ${tls_cipher:word} ${tls_protocol_version:word} ${tls_named_group:word} ${domain_name:word}`},
		more:    ` ${alpn_fe_protocol:word} ${alpn_be_protocol:word} ${alpn_client_preference_list:word} ${tls_connection_creation_time:time}` + awsMore,
		dialect: awsDialect,
	},
	{
		title: "an S3 access log",
		lines: []string{
			`${bucket_owner:word} ${bucket:word} [$time_local] ${remote_addr:host} ${requester:word} $request_id ${operation:word} ${key:word} "$request" ` +
				`$status ${error_code:word} $bytes_sent ${object_size:number} ${total_time:number} ${turn_around_time:number} "$http_referer" "$http_user_agent"`,
			// What S3 does of itself, as the reading half of a copy, may have dashes without quotes.
			`${bucket_owner:word} ${bucket:word} [$time_local] ${remote_addr:host} ${requester:word} $request_id ${operation:word} ${key:word} - ` +
				`$status ${error_code:word} $bytes_sent ${object_size:number} ${total_time:number} ${turn_around_time:number} - -`,
		},
		more: ` ${version_id:word} ${host_id:word} ${signature_version:word} ${cipher_suite:word} ${authentication_type:word} ${host_header:word} ` +
			`${tls_version:word} ${access_point_arn:word} ${acl_required:word}` + awsMore,
		dialect: awsDialect,
	},
	{
		title: "an HAProxy log",
		lines: []string{
			haproxyHTTP + ` "$request"`,
			haproxyHTTP + ` {$request_headers} {$response_headers} "$request"`,
			// One pair of braces may hold either kind.
			haproxyHTTP + ` {$headers} "$request"`,
			haproxyStart + `${queue_ms:number}/${connect_ms:number}/${total_ms:number} $body_bytes_sent ` + haproxyEnd,
		},
		more:    ` ${extra:rest}`,
		dialect: dialect{escapes: noEscapes, absolute: true, truncates: true},
	},
	{
		title: ingressTitle,
		lines: []string{
			`$remote_addr -` + ingressRequest + `[${proxy_upstream_name:word}] [${proxy_alternative_upstream_name:word}]` + ingressUpstream,
			`$remote_addr - [$the_real_ip] -` + ingressRequest + `[${proxy_upstream_name:word}] [${proxy_alternative_upstream_name:word}]` + ingressUpstream,
			`$remote_addr - [$the_real_ip] -` + ingressRequest + `[${proxy_upstream_name:word}]` + ingressUpstream,
		},
		more: ` $req_id`,
	},
}

const ingressTitle = "a Kubernetes nginx ingress's log"

// fewestSpaces is how many the shortest line of a known format has.
const fewestSpaces = 7

// mayBeKnown saves most runs the time that it takes to compile the formats.
func mayBeKnown(text []byte) bool {
	for line := range bytes.Lines(text) {
		if bytes.Count(line, []byte(" ")) >= fewestSpaces {
			return true
		}
	}
	return false
}

// compiledFormats are the known formats. A file gets a copy of its own to learn into.
var compiledFormats = sync.OnceValue(func() (formats []*Format) {
	for _, known := range knownFormats {
		b := newBuilder(known.title)
		for _, line := range known.lines {
			if err := b.add(known.dialect, nginxPieces(line), nginxPieces(known.more)); err != nil {
				panic(err)
			}
		}
		formats = append(formats, b.finish())
	}
	return formats
})
