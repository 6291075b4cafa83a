package filestore

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// attempts is how often a request is made. The library's own ten would keep a caller waiting in an outage.
	attempts = 3
	// answerTimeout is how long the server may be silent once it has a whole request.
	answerTimeout = 15 * time.Second
)

// S3 keeps each file as one object in a bucket.
type S3 struct {
	client *minio.Core
	bucket string
	prefix string
}

// NewS3 makes no request, so a bucket that is away does not keep the service from starting.
func NewS3(url URL) (*S3, error) {
	at, err := url.parse()
	if err != nil {
		return nil, err
	}
	secure := at.endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, fmt.Errorf("set up HTTP: %w", err)
	}
	transport.ResponseHeaderTimeout = answerTimeout
	client, err := minio.NewCore(at.endpoint.Host, &minio.Options{
		Creds:      at.credentials,
		Secure:     secure,
		Region:     at.region,
		Transport:  transport,
		MaxRetries: attempts,
	})
	if err != nil {
		return nil, fmt.Errorf("set up the S3 client: %w", err)
	}
	return &S3{client: client, bucket: at.bucket, prefix: at.prefix}, nil
}

// Name leaves out the endpoint and the keys, so that those can change.
func (s *S3) Name() string { return strings.TrimSuffix("s3://"+s.bucket+"/"+s.prefix, "/") }

// Check says why the bucket cannot be used, so that an operator need not wait for an upload to find out.
func (s *S3) Check(ctx context.Context) error {
	// Delete needs this listing, and no upload or download would show that the key lacks the right to it.
	_, err := s.client.ListMultipartUploads(ctx, s.bucket, s.prefix, "", "", "", 1)
	if err != nil {
		return s.failure("list the unfinished uploads", err)
	}
	return nil
}

func (s *S3) Read(ctx context.Context, key string, offset, length int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+length-1); err != nil {
		return nil, fmt.Errorf("ask for a range: %w", err)
	}
	body, object, _, err := s.client.GetObject(ctx, s.bucket, s.prefix+key, options)
	if err != nil && minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, s.failure("get "+key, ErrNoObject)
	}
	if err != nil {
		return nil, s.failure("get "+key, err)
	}
	// A server cuts a range off at the object's end, and may ignore the range altogether.
	if object.Size != length {
		body.Close()
		return nil, s.failure("get "+key, fmt.Errorf("asked for %d bytes, and was offered %d", length, object.Size))
	}
	return body, nil
}

// Delete ends any multipart upload first, so that none can become an object afterwards.
func (s *S3) Delete(ctx context.Context, key string) error {
	err := s.client.RemoveIncompleteUpload(ctx, s.bucket, s.prefix+key)
	// Another replica may have ended the upload since it was listed.
	if err != nil && minio.ToErrorResponse(err).Code != minio.NoSuchUpload {
		return s.failure("abort the upload of "+key, err)
	}
	err = s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{})
	if err != nil && minio.ToErrorResponse(err).Code != minio.NoSuchKey {
		return s.failure("delete "+key, err)
	}
	return nil
}

// failure adds the server's code, which the library's own text leaves out.
func (s *S3) failure(step string, cause error) error {
	code := minio.ToErrorResponse(cause).Code
	if code == "" {
		return fmt.Errorf("%s in %s: %w", step, s.Name(), cause)
	}
	return fmt.Errorf("%s in %s: %s: %w", step, s.Name(), code, cause)
}
