package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	krb "github.com/jcmturner/gokrb5/v8/client"
	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

const defaultNameNodePort = "8020"

var hdfsService = service{name: "HDFS", secretMarks: "@", connect: connectHDFS, explain: explainHDFS}

// hadoop is a client of an HDFS cluster.
type hadoop struct{ *hdfs.Client }

// connectHDFS takes a name service, a NameNode's address, or "" for fs.defaultFS.
func connectHDFS(_ context.Context, authority string, _ bool) (client, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, final{"Hadoop configuration: " + err.Error(), nil}
	}
	options := hdfs.ClientOptionsFromConf(conf)
	if authority != "" {
		if options.Addresses = conf.NamenodesForNameservice(authority); options.Addresses == nil {
			options.Addresses = []string{authority}
		}
	}
	if len(options.Addresses) == 0 {
		return nil, final{"no NameNode: set HADOOP_CONF_DIR, or write hdfs://host:port/", nil}
	}
	for i, address := range options.Addresses {
		if !strings.Contains(address, ":") {
			options.Addresses[i] = net.JoinHostPort(address, defaultNameNodePort)
		}
	}
	dial := (&net.Dialer{Timeout: tryTimeout / 3}).DialContext
	options.NamenodeDialFunc, options.DatanodeDialFunc = dial, dial
	options.NamenodeReadTimeout, options.NamenodeWriteTimeout = tryTimeout, tryTimeout
	if err := identify(&options); err != nil {
		return nil, noCredentials("run kinit, or set HADOOP_TOKEN_FILE_LOCATION or HADOOP_USER_NAME: " + rootCause(err).Error())
	}
	c, err := hdfs.NewClient(options)
	return hadoop{c}, err
}

// identify finds the user where Hadoop's own client looks.
func identify(options *hdfs.ClientOptions) (err error) {
	options.User = os.Getenv("HADOOP_USER_NAME")
	switch tokens := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); {
	case options.KerberosClient != nil && tokens != "":
		options.Token, err = hdfs.LoadDelegationTokenFile(tokens)
	case options.KerberosClient != nil:
		options.User = ""
		options.KerberosClient, err = kerberosClient()
	case options.User == "":
		var current *user.User
		if current, err = user.Current(); err == nil {
			options.User = current.Username
		}
	}
	return err
}

func kerberosClient() (*krb.Client, error) {
	config, err := krbconfig.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, err
	}
	cache := cmp.Or(strings.TrimPrefix(os.Getenv("KRB5CCNAME"), "FILE:"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid()))
	tickets, err := credentials.LoadCCache(cache)
	if err != nil {
		return nil, err
	}
	return krb.NewFromCCache(tickets, config)
}

func (h hadoop) stat(_ context.Context, path string) (Entry, error) {
	info, err := h.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	return describe(path, info), nil
}

// list gives a whole folder: the library pages.
func (h hadoop) list(_ context.Context, folder, _ string) ([]Entry, string, error) {
	children, err := h.ReadDir(folder)
	entries := make([]Entry, len(children))
	for i, info := range children {
		entries[i] = describe(path.Join(folder, info.Name()), info)
	}
	return entries, "", err
}

func (h hadoop) read(ctx context.Context, path string, offset, size int64) (io.ReadCloser, Entry, error) {
	f, err := h.Open(path)
	if err != nil {
		return nil, Entry{}, err
	}
	now := describe(path, f.Stat())
	if offset+size > now.Size {
		return nil, now, errChanged
	}
	until, _ := ctx.Deadline()
	_, err = f.Seek(offset, io.SeekStart)
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(f, size), f}, now, errors.Join(err, f.SetDeadline(until))
}

func explainHDFS(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), strings.Contains(err.Error(), "not a directory"):
		return errNotFound
	case errors.Is(err, fs.ErrPermission):
		return final{"access denied", fs.ErrPermission}
	}
	return nil
}
