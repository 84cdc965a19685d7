package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"syscall"
)

// final is an error that another try would not cure.
type final struct {
	text string
	kind error // for errors.Is, or nil
}

func (e final) Error() string { return e.text }
func (e final) Unwrap() error { return e.kind }

var (
	errNotFound error = final{"no such file or folder", fs.ErrNotExist}
	errChanged  error = final{ErrChanged.Error(), ErrChanged}
)

func noCredentials(advice string) error {
	return final{"no credentials: " + advice, ErrNoCredentials}
}

// IsAbsent reports whether an error means that, for this user, nothing is at a path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}

// rootCause strips an error of all that libraries wrap around it: that may
// quote a signed URL or a whole response.
func rootCause(err error) error {
	if name, ok := errors.AsType[*net.DNSError](err); ok && name.IsNotFound {
		return final{"no such host: " + name.Name, nil}
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the response ended early")
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no answer in %s", tryTimeout)
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	line, _, _ = strings.Cut(line, "?")
	return errors.New(line)
}

// explainStatus words an HTTP status and the service's code for it. The
// service's own message is left out, as it may echo a key or a signature.
func explainStatus(status int, code string) error {
	detail := strings.TrimSpace(fmt.Sprintf("HTTP %d %.60s", status, code))
	switch {
	case status < http.StatusMultipleChoices:
		return nil // the body was at fault
	case status == http.StatusNotFound && (code == "NoSuchBucket" || code == "ContainerNotFound"):
		return final{"no such bucket", fs.ErrNotExist}
	case status == http.StatusNotFound:
		return errNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden, code == "ExpiredToken", code == "InvalidToken":
		return final{"access denied (" + detail + ")", fs.ErrPermission}
	case status == http.StatusRequestedRangeNotSatisfiable:
		return errChanged
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests,
		status == http.StatusRequestTimeout, code == "RequestTimeout":
		return errors.New(detail)
	}
	return final{"the request was refused (" + detail + ")", nil}
}
