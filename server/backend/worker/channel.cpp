#include "backend/worker/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

namespace wavelens {
namespace {

constexpr std::size_t BufferSize = 64 << 10;
/// How long a cancelled job may keep running.
constexpr int CancellationPollMs = 4;

bool shouldWait(ssize_t result) { return result < 0 && (errno == EAGAIN || errno == EINTR); }

/// One byte, with room for a descriptor to ride on it.
struct FileMessage {
  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr whole{
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

} // namespace

void Channel::sendFile(int file) {
  FileMessage message;
  cmsghdr* header = CMSG_FIRSTHDR(&message.whole);
  *header = {.cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(header), &file, sizeof file);
  if (sendmsg(socket_, &message.whole, MSG_NOSIGNAL) != 1)
    throw ChannelClosed{};
}

int Channel::receiveFile() {
  FileMessage message;
  await(POLLIN);
  if (recvmsg(socket_, &message.whole, 0) != 1 || !CMSG_FIRSTHDR(&message.whole))
    throw ChannelClosed{};
  int file = -1;
  std::memcpy(&file, CMSG_DATA(CMSG_FIRSTHDR(&message.whole)), sizeof file);
  return file;
}

void Channel::await(short events) const {
  pollfd waiting{socket_, events, 0};
  do {
    if (cancellation_)
      cancellation_->check();
  } while (poll(&waiting, 1, cancellation_ ? CancellationPollMs : -1) <= 0);
}

void Channel::write(const void* data, std::size_t size) {
  if (outgoing_.size() + size > BufferSize)
    flush();
  if (size > BufferSize)
    writeThrough(static_cast<const char*>(data), size);
  else if (size > 0)
    outgoing_.append(static_cast<const char*>(data), size);
}

void Channel::flush() {
  writeThrough(outgoing_.data(), outgoing_.size());
  outgoing_.clear();
}

void Channel::writeThrough(const char* data, std::size_t size) {
  while (size > 0) {
    const ssize_t sent = ::send(socket_, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (shouldWait(sent)) {
      await(POLLOUT);
      continue;
    }
    if (sent < 0)
      throw ChannelClosed{};
    data += sent;
    size -= sent;
  }
}

std::size_t Channel::readSome(char* data, std::size_t size) {
  ssize_t received = 0;
  while (shouldWait(received = recv(socket_, data, size, MSG_DONTWAIT)))
    await(POLLIN);
  if (received <= 0)
    throw ChannelClosed{};
  return received;
}

void Channel::read(void* data, std::size_t size) {
  for (auto* to = static_cast<char*>(data); size > 0;) {
    if (consumed_ == incoming_.size() && size < BufferSize) {
      incoming_.resize(BufferSize);
      consumed_ = BufferSize;
      incoming_.resize(readSome(incoming_.data(), BufferSize));
      consumed_ = 0;
    }
    const std::size_t buffered = incoming_.copy(to, size, consumed_);
    const std::size_t taken = buffered > 0 ? buffered : readSome(to, size);
    consumed_ += buffered;
    to += taken;
    size -= taken;
  }
}

} // namespace wavelens
