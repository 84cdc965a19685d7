package storage

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// Locator finds the stores that locations name, and keeps one connection to
// each. The zero value is ready, and safe for concurrent use.
type Locator struct {
	// Anonymous reads public buckets, and looks for no credentials.
	Anonymous bool

	mu     sync.Mutex
	stores map[string]*remote
}

// schemes has the service behind each scheme of URL.
var schemes = map[string]*service{
	"s3": &s3Service, "s3a": &s3Service, "s3n": &s3Service,
	"gs": &gcsService, "gcs": &gcsService,
	"abfss": &azureService, "abfs": &azureService, "az": &azureService, "wasbs": &azureService, "wasb": &azureService,
	"hdfs": &hdfsService,
}

// cutScheme splits a URL, and gives a plain path no scheme. Hadoop writes
// file:/a and hdfs:/a for file:///a and hdfs:///a.
func cutScheme(location string) (scheme, authority, at string) {
	scheme, rest, _ := strings.Cut(location, ":/")
	scheme = strings.ToLower(scheme)
	rest, hasAuthority := strings.CutPrefix(rest, "/")
	switch {
	case !strings.Contains(location, ":/") || strings.Contains(scheme, "/"):
	case hasAuthority:
		authority, rest, _ = strings.Cut(rest, "/")
		return scheme, authority, "/" + rest
	case scheme == "file" || scheme == "hdfs":
		return scheme, "", "/" + rest
	}
	return "", "", location
}

// IsURL reports whether a location has a scheme.
func IsURL(location string) bool {
	scheme, _, _ := cutScheme(location)
	return scheme != ""
}

// Locate returns the store that holds a path or URL, and its path there. As in
// Spark, a URL's path is taken as written: % escapes nothing.
func (l *Locator) Locate(location string) (Store, string, error) {
	scheme, authority, at := cutScheme(location)
	service := schemes[scheme]
	switch {
	case scheme == "":
		return locateLocal(location)
	case scheme == "file" && (authority == "" || authority == "localhost"):
		return locateLocal(unescapeIfAbsent(at))
	case scheme == "file":
		return nil, "", errors.New("a file URL has three slashes, as in file:///data/orders")
	case service == nil:
		return nil, "", fmt.Errorf("%s:// locations are not supported: use s3, gs, abfss, az, hdfs or file", scheme)
	case strings.ContainsAny(authority, service.secretMarks) || isSigned(location):
		return nil, "", fmt.Errorf("the %s:// location holds credentials: give them in the environment instead", scheme)
	case authority == "" && service != &hdfsService:
		return nil, "", fmt.Errorf("%s: the bucket's name is missing", location)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	name := service.name + " " + authority
	if l.stores[name] == nil {
		if l.stores == nil {
			l.stores = map[string]*remote{}
		}
		l.stores[name] = newRemote(service, scheme, authority, l.Anonymous)
	}
	return l.stores[name], path.Clean(at), nil
}

// unescapeIfAbsent allows for file URLs from programs that escape them.
func unescapeIfAbsent(at string) string {
	if plain, err := url.PathUnescape(at); err == nil && plain != at {
		if _, err := os.Lstat(at); err != nil {
			return plain
		}
	}
	return at
}

// isSigned tells a query that grants access from a glob's question mark.
func isSigned(location string) bool {
	_, query, _ := strings.Cut(strings.ToLower(location), "?")
	return slices.ContainsFunc([]string{"sig=", "signature=", "token=", "secret", "x-amz-"},
		func(mark string) bool { return strings.Contains(query, mark) })
}
