package storage

import (
	"cmp"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

// azureClouds are the only domains that are sent credentials: a table's log may name any host.
var azureClouds = []string{"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn"}

// azureContainer returns a client of a container, with the credentials that the
// environment gives. The account and the cloud are those of its URL, or "".
func azureContainer(name, account, cloud string, anonymous bool) (*container.Client, error) {
	options := &container.ClientOptions{ClientOptions: policy.ClientOptions{Transport: newHTTPClient(), Retry: policy.RetryOptions{MaxRetries: -1}}}
	owner, key, token := os.Getenv("AZURE_STORAGE_ACCOUNT"), os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	hasKey := owner != "" && key != ""
	if connection := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); connection != "" && !anonymous && !hasKey && token == "" {
		c, err := container.NewClientFromConnectionString(connection, name, options)
		if err == nil && account != "" && !strings.Contains(c.URL(), "/"+account+".") && !strings.Contains(c.URL(), "/"+account+"/") {
			return nil, noCredentials("AZURE_STORAGE_CONNECTION_STRING is for another account than " + account)
		}
		return c, err
	}
	address, err := azureAddress(cmp.Or(account, owner), cloud)
	if err != nil {
		return nil, err
	}
	switch address += "/" + url.PathEscape(name); {
	case anonymous:
		return container.NewClientWithNoCredential(address, options)
	case hasKey:
		login, err := container.NewSharedKeyCredential(owner, key)
		if err != nil {
			return nil, err
		}
		return container.NewClientWithSharedKeyCredential(address, login, options)
	case token != "":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(token, "?"), options)
	}
	login, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return container.NewClient(address, login, options)
}

// azureAddress returns the URL of an account's blobs.
func azureAddress(account, cloud string) (string, error) {
	domain := os.Getenv("AZURE_STORAGE_DOMAIN")
	cloud = strings.ToLower(cmp.Or(strings.TrimPrefix(domain, "blob."), cloud, azureClouds[0]))
	isEmulator, _ := strconv.ParseBool(os.Getenv("AZURE_STORAGE_IS_LOCAL_EMULATOR")) // false if unset
	switch {
	case account == "":
		return "", final{"no storage account: set AZURE_STORAGE_ACCOUNT, or write abfss://container@account.dfs.core.windows.net/", nil}
	case strings.Trim(strings.ToLower(account), "abcdefghijklmnopqrstuvwxyz0123456789") != "":
		return "", final{"a storage account's name has only letters and digits", nil}
	case isEmulator && !isLoopback(domain):
		return "", final{"AZURE_STORAGE_DOMAIN must be an emulator's host and port on this machine", nil}
	case isEmulator:
		return "http://" + domain + "/" + account, nil
	case !slices.Contains(azureClouds, cloud):
		return "", final{cloud + " is not one of Azure's clouds", nil}
	}
	return "https://" + account + ".blob." + cloud, nil
}

func isLoopback(hostAndPort string) bool {
	address, err := netip.ParseAddrPort(strings.Replace(hostAndPort, "localhost:", "127.0.0.1:", 1))
	return err == nil && address.Addr().IsLoopback()
}
