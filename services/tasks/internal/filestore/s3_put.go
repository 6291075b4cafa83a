package filestore

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/minio/minio-go/v7"
)

// partSize is the least that S3 allows for any part but the last. It is all the memory that a Put holds.
const partSize = 5 << 20

// Put sends a part only once it has all of it. So a slow uploader holds no connection to the store, and a request
// can be repeated. The library's own PutObject would take content that breaks off for content that has ended.
func (s *S3) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	buffer := make([]byte, bufferSize(size))
	part, err := readPart(content, buffer)
	if err != nil {
		return err
	}
	if len(part) < len(buffer) {
		return s.putWhole(ctx, key, part)
	}
	if len(buffer) < partSize {
		return fmt.Errorf("the content has more than its %d bytes", size)
	}

	uploadID, err := s.client.NewMultipartUpload(ctx, s.bucket, s.prefix+key, minio.PutObjectOptions{})
	if err != nil {
		return s.failure("begin the upload of "+key, err)
	}
	var sent []minio.CompletePart
	for len(part) > 0 {
		receipt, err := s.putPart(ctx, key, uploadID, len(sent)+1, part)
		if err != nil {
			return err
		}
		sent = append(sent, receipt)
		if len(part) < partSize {
			break
		}
		part, err = readPart(content, buffer)
		if err != nil {
			return err
		}
	}
	_, err = s.client.CompleteMultipartUpload(ctx, s.bucket, s.prefix+key, uploadID, sent, minio.PutObjectOptions{})
	if err != nil {
		return s.failure("complete the upload of "+key, err)
	}
	return nil
}

// bufferSize gives small content one byte to spare, so that filling the buffer reaches the content's end.
func bufferSize(size int64) int64 {
	if size == UnknownSize || size >= partSize {
		return partSize
	}
	return size + 1
}

// readPart fills the buffer, unless the content ends first. io.ReadFull would hide the content's own
// io.ErrUnexpectedEOF.
func readPart(content io.Reader, buffer []byte) ([]byte, error) {
	filled := 0
	for filled < len(buffer) {
		count, err := content.Read(buffer[filled:])
		filled += count
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("read the content: %w", err)
		}
	}
	return buffer[:filled], nil
}

func (s *S3) putWhole(ctx context.Context, key string, content []byte) error {
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+key,
		bytes.NewReader(content), int64(len(content)), contentMD5(content), "", options)
	if err != nil {
		return s.failure("put "+key, err)
	}
	return nil
}

func (s *S3) putPart(ctx context.Context, key, uploadID string, number int, part []byte) (minio.CompletePart, error) {
	options := minio.PutObjectPartOptions{Md5Base64: contentMD5(part), DisableContentSha256: true}
	stored, err := s.client.PutObjectPart(ctx, s.bucket, s.prefix+key, uploadID, number,
		bytes.NewReader(part), int64(len(part)), options)
	if err != nil {
		return minio.CompletePart{}, s.failure("put a part of "+key, err)
	}
	return minio.CompletePart{PartNumber: number, ETag: stored.ETag}, nil
}

// contentMD5 has the server refuse bytes that changed on their way. It is the one checksum that every server knows.
func contentMD5(content []byte) string {
	sum := md5.Sum(content)
	return base64.StdEncoding.EncodeToString(sum[:])
}
