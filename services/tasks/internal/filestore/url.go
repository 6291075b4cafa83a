package filestore

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const amazonEndpoint = "https://s3.amazonaws.com"

var (
	prefixPattern = regexp.MustCompile(`^([\w-][\w.-]*/)*$`)
	regionPattern = regexp.MustCompile(`^[\w-]*$`)
)

// URL names a bucket, and says how to reach it. It may hold a secret, so no error repeats any part of it.
type URL string

func (u *URL) UnmarshalText(text []byte) error {
	*u = URL(text)
	_, err := u.parse()
	return err
}

// location is what a URL says.
type location struct {
	bucket string
	// prefix is empty, or ends with a slash.
	prefix   string
	endpoint *url.URL
	// region is empty if the server is to be asked for it.
	region      string
	credentials *credentials.Credentials
}

func (u URL) parse() (location, error) {
	scheme, rest, found := strings.Cut(string(u), "://")
	if !found || !strings.EqualFold(scheme, "s3") {
		return location{}, errors.New("must look like s3://ACCESS_KEY:SECRET_KEY@BUCKET/PREFIX?endpoint=URL")
	}
	// Amazon's secret keys have slashes, at which url.Parse would end the host.
	keys := ""
	at := strings.LastIndex(rest, "@")
	if at >= 0 {
		keys, rest = rest[:at], rest[at+1:]
	}
	path, query, _ := strings.Cut(rest, "?")

	bucket, prefix, err := parsePath(path)
	if err != nil {
		return location{}, err
	}
	options, err := parseOptions(query)
	if err != nil {
		return location{}, err
	}
	endpoint, err := parseEndpoint(cmp.Or(options.Get("endpoint"), amazonEndpoint))
	if err != nil {
		return location{}, err
	}
	signer, err := parseCredentials(keys, options.Get("credentials"))
	if err != nil {
		return location{}, err
	}
	return location{
		bucket:      bucket,
		prefix:      prefix,
		endpoint:    endpoint,
		region:      options.Get("region"),
		credentials: signer,
	}, nil
}

func parsePath(path string) (bucket, prefix string, err error) {
	bucket, prefix, _ = strings.Cut(path, "/")
	if s3utils.CheckValidBucketNameStrict(bucket) != nil {
		return "", "", errors.New("must name a bucket of 3 to 63 lower-case letters, digits, dots and hyphens; " +
			"the server goes in ?endpoint=URL")
	}
	prefix = strings.Trim(prefix, "/")
	if prefix != "" {
		prefix += "/"
	}
	if !prefixPattern.MatchString(prefix) {
		return "", "", errors.New("its prefix must be folders of letters, digits, dots, hyphens and underscores")
	}
	return bucket, prefix, nil
}

// parseOptions refuses what it does not know, since a misspelt or empty endpoint would send the files to Amazon.
func parseOptions(query string) (url.Values, error) {
	options, err := url.ParseQuery(query)
	if err != nil {
		return nil, errors.New("its options must be NAME=VALUE, separated by &")
	}
	for name, values := range options {
		if name != "endpoint" && name != "region" && name != "credentials" {
			return nil, errors.New("its only options are endpoint, region and credentials")
		}
		if len(values) != 1 || values[0] == "" {
			return nil, fmt.Errorf("its %s must have one value", name)
		}
	}
	if !regionPattern.MatchString(options.Get("region")) {
		return nil, errors.New("its region must be a name such as eu-central-1")
	}
	return options, nil
}

func parseEndpoint(text string) (*url.URL, error) {
	malformed := errors.New("its endpoint must be https://HOST or http://HOST, with a port if need be and no path")
	endpoint, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil {
		return nil, malformed
	}
	isHTTP := endpoint.Scheme == "https" || endpoint.Scheme == "http"
	if !isHTTP || endpoint.Hostname() == "" || endpoint.Path != "" || endpoint.User != nil {
		return nil, malformed
	}
	return endpoint, nil
}

// parseCredentials never looks for credentials by itself: only the operator can choose the machine's role.
func parseCredentials(keys, source string) (*credentials.Credentials, error) {
	if source == "role" && keys == "" {
		return credentials.NewIAM(""), nil
	}
	accessKey, secretKey, _ := strings.Cut(keys, ":")
	if source != "" || accessKey == "" || secretKey == "" {
		return nil, errors.New("needs either ACCESS_KEY:SECRET_KEY@ before the bucket, or credentials=role")
	}
	accessKey, accessErr := url.PathUnescape(accessKey)
	secretKey, secretErr := url.PathUnescape(secretKey)
	if accessErr != nil || secretErr != nil {
		return nil, errors.New("a % in its keys must be written as %25")
	}
	return credentials.NewStaticV4(accessKey, secretKey, ""), nil
}
