package storage

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGCSServiceAccount(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			_, _ = w.Write([]byte(`{"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}`))
		case r.URL.Path == "/revoked":
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		case r.Header.Get("Authorization") == "Bearer granted" && r.RequestURI == "/o/t%2Fp=1%253A2":
			_, _ = w.Write([]byte(`{"name": "t/p=1%3A2", "size": "6", "generation": "7"}`))
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	stat := func(tokens string) (Entry, error) {
		account, _ := json.Marshal(map[string]string{
			"type": "service_account", "client_email": "reader@example.com", "token_uri": server.URL + tokens,
			"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
		})
		file := filepath.Join(t.TempDir(), "account.json")
		if err := os.WriteFile(file, account, 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
		t.Setenv("STORAGE_EMULATOR_HOST", "")
		c, err := connectGCS(t.Context(), "bucket", false)
		if err != nil {
			t.Fatal(err)
		}
		g := c.(gcs)
		g.objects = server.URL + "/o"
		return g.stat(t.Context(), "/t/p=1%3A2")
	}
	if got, err := stat("/token"); got != (Entry{Path: "/t/p=1%3A2", Size: 6, Version: "7"}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := stat("/revoked"); !errors.Is(explainGCS(err), ErrNoCredentials) {
		t.Errorf("not recognised: %v", err)
	}
}

func TestAzureAddress(t *testing.T) {
	for _, c := range []struct{ account, cloud, domain, emulator, want string }{
		{"acme", "", "", "", "https://acme.blob.core.windows.net"},
		{"acme", "core.chinacloudapi.cn", "", "", "https://acme.blob.core.chinacloudapi.cn"},
		{"acme", "", "blob.core.usgovcloudapi.net", "", "https://acme.blob.core.usgovcloudapi.net"},
		{"acme", "core.windows.net", "localhost:10000", "true", "http://localhost:10000/acme"},
		{"", "", "", "", "no storage account"},
		{"acme", "example.com", "", "", "not one of Azure's clouds"},
		{"example.com#a", "", "", "", "only letters and digits"},
		{"acme", "", "example.com:10000", "true", "on this machine"},
	} {
		t.Setenv("AZURE_STORAGE_DOMAIN", c.domain)
		t.Setenv("AZURE_STORAGE_IS_LOCAL_EMULATOR", c.emulator)
		if got, err := azureAddress(c.account, c.cloud); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}
