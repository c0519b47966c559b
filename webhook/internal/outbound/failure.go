package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
)

// NoAnswer describes a failure to get a reply, in words of our own. The text of
// err may quote the address, or a reply that echoes the request and so the
// credential in it. [errors.Is] and [errors.As] still see err.
func NoAnswer(err error) error { return &noAnswerError{err} }

type noAnswerError struct{ cause error }

func (e *noAnswerError) Error() string { return "no answer from the target: " + describe(e.cause) }

func (e *noAnswerError) Unwrap() error { return e.cause }

func describe(err error) string {
	network, isNetwork := errors.AsType[net.Error](err)
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "the attempt was cancelled"
	case errors.As(err, new(*net.DNSError)):
		return "its host name could not be looked up"
	case errors.Is(err, context.DeadlineExceeded), isNetwork && network.Timeout():
		return "it timed out"
	case isErrno:
		return errno.Error() // such as "connection refused"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return "its TLS certificate is not trusted, has expired or is for another name"
	case errors.As(err, new(tls.RecordHeaderError)), errors.Is(err, http.ErrSchemeMismatch):
		return "it does not speak TLS on that port"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "it closed the connection"
	}
	return "the connection failed, or the reply was malformed"
}
