package dfs

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/jcmturner/gokrb5/v8/spnego"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
	"github.com/mrbatch/mrbatch/internal/storage/dfs/kerberos"
)

// hiddenEncryption is a field's number that Hadoop does not use.
const hiddenEncryption = 10_000 + statusEncryption

var errZoneRoot = errors.New("it is the root of an encryption zone, and what replaced it would not be encrypted; write below it")

// hideEncryption moves a file's encrypted key to where the library keeps it but does not see it.
// The library would ask the key server itself, which it cannot do with a token, nor for a key of 256 bits.
func hideEncryption(response ipc.Message) ipc.Message {
	status := response.Get(responseValue)
	encryption := status.Get(statusEncryption)
	if encryption == nil {
		return response
	}
	return ipc.Message{}.Add(responseValue, status.Without(statusEncryption).Add(hiddenEncryption, encryption))
}

// zone returns the root of the encryption zone that p is in, or "".
func (p Path) zone() (string, error) {
	response, err := p.cluster.namenode.call("getEZForPath", ipc.Message{}.AddText(requestPath, p.place))
	return response.Get(responseValue).Text(zonePath), p.fail("stat", err)
}

func isEncrypted(info fs.FileInfo) bool {
	const flag, olderBit = 2, 1 << 13
	return status(info).GetFlags()&flag != 0 || status(info).GetPermission().GetPerm()&olderBit != 0
}

// A fileKey encrypts one file of a zone, with AES in counter mode.
type fileKey struct {
	block cipher.Block
	iv    [aes.BlockSize]byte
}

func (k *fileKey) streamAt(offset int64) cipher.Stream {
	low, carry := bits.Add64(binary.BigEndian.Uint64(k.iv[8:]), uint64(offset/aes.BlockSize), 0)
	counter := binary.BigEndian.AppendUint64(nil, binary.BigEndian.Uint64(k.iv[:8])+carry)
	stream := cipher.NewCTR(k.block, binary.BigEndian.AppendUint64(counter, low))
	skipped := make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(skipped, skipped)
	return stream
}

// key returns that of the file which Stat has described, or nil if it is not encrypted.
func (p Path) key(info fs.FileInfo) (*fileKey, error) {
	encryption := ipc.Message(status(info).ProtoReflect().GetUnknown()).Get(hiddenEncryption)
	if encryption == nil {
		return nil, nil
	}
	const aesCTR = 2
	if encryption.Uint(encryptionSuite) != aesCTR || len(encryption.Get(encryptionIV)) != aes.BlockSize {
		return nil, p.fail("open", errors.New("it is encrypted with another cipher than AES, which is not supported"))
	}
	key := &fileKey{iv: [aes.BlockSize]byte(encryption.Get(encryptionIV))}
	material, err := p.cluster.decryptKey(encryption)
	if err == nil {
		key.block, err = aes.NewCipher(material)
	}
	if err != nil {
		// The cause is not wrapped: it says nothing of the file.
		return nil, p.fail("open", fmt.Errorf("cannot get its key from %q: %s", p.cluster.keyServer, err.Error()))
	}
	return key, nil
}

// decryptKey tries each host of kms://SCHEME@HOST;HOST:PORT/PATH.
func (cl *cluster) decryptKey(encryption ipc.Message) (key []byte, err error) {
	uri := regexp.MustCompile(`^kms://(https?)@([^:/]+)(.*?)/?$`).FindStringSubmatch(cl.keyServer)
	if uri == nil {
		return nil, errors.New("hadoop.security.key.provider.path must name a KMS")
	}
	for host := range strings.SplitSeq(uri[2], ";") {
		if key, err = cl.askKeyServer(uri[1]+"://"+host+uri[3], encryption); err == nil {
			break
		}
	}
	return key, err
}

func (cl *cluster) askKeyServer(server string, encryption ipc.Message) ([]byte, error) {
	body, _ := json.Marshal(map[string]string{ // text cannot fail
		"name":     encryption.Text(encryptionName),
		"iv":       base64.RawURLEncoding.EncodeToString(encryption.Get(encryptionIV)),
		"material": base64.RawURLEncoding.EncodeToString(encryption.Get(encryptionKey)),
	})
	place := server + "/v1/keyversion/" + url.PathEscape(encryption.Text(encryptionVersion)) + "/_eek?eek_op=decrypt"
	request, err := http.NewRequestWithContext(cl.namenode.ctx, http.MethodPost, place, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if err := cl.authorize(request); err != nil {
		return nil, err
	}
	// The token and the key go to no proxy of the environment, and after no redirect.
	response, err := (&http.Client{
		Timeout:       laterAnswersWithin,
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Material        string
		RemoteException struct{ Message string }
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer)
	if err != nil || response.StatusCode != http.StatusOK {
		return nil, errors.New(cmp.Or(answer.RemoteException.Message, response.Status))
	}
	return base64.RawURLEncoding.DecodeString(strings.TrimRight(answer.Material, "="))
}

func (cl *cluster) authorize(request *http.Request) error {
	if cl.identity.Mechanism == nil {
		request.URL.RawQuery += "&user.name=" + url.QueryEscape(cl.identity.User)
		return nil
	}
	if token := cl.identity.token("kms-dt", cl.keyServer); token != nil {
		var encoded []byte
		for _, field := range [][]byte{token.Identifier, token.Password, []byte(token.Kind), []byte(token.Service)} {
			encoded = writable.Text.Append(encoded, field)
		}
		request.Header.Set("X-Hadoop-Delegation-Token", base64.RawURLEncoding.EncodeToString(encoded))
		return nil
	}
	tickets, err := kerberos.Load()
	if err != nil {
		return err
	}
	return spnego.SetSPNEGOHeader(tickets.Client, request, "")
}
