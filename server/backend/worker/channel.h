// Values passed between the server and a worker. Both run the same binary, so plain data goes as its bytes.
// Any other struct goes field by field. The compiler lists the fields, so none can be left out.
#pragma once

#include "support/cancellation.h"

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace wavelens {

/// Thrown where the other side has gone.
struct ChannelClosed {};

class Channel {
public:
  /// Waiting throws Cancelled once `cancellation` is set.
  explicit Channel(int socket, std::optional<Cancellation> cancellation = std::nullopt)
      : socket_(socket), cancellation_(std::move(cancellation)) {}

  template <typename... Values>
  void send(const Values&... values) {
    (put(values), ...);
    flush();
  }
  template <typename Value>
  Value receive() {
    Value value{};
    get(value);
    return value;
  }

  /// Hands over an open file, for bytes that are too many to copy. It must be the first thing sent.
  void sendFile(int file);
  int receiveFile();

private:
  template <typename T>
  static constexpr bool IsPlain = std::is_trivially_copyable_v<T>;

// Binding all of a struct's fields at once is C++26, which Clang also takes in C++20.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
  template <typename T>
  void put(const T& value) {
    if constexpr (IsPlain<T>) {
      write(&value, sizeof value);
    } else {
      const auto& [... fields] = value;
      (put(fields), ...);
    }
  }
  template <typename T>
  void get(T& value) {
    if constexpr (IsPlain<T>) {
      read(&value, sizeof value);
    } else {
      auto& [... fields] = value;
      (get(fields), ...);
    }
  }
#pragma clang diagnostic pop

  /// What a pointer leads to, such as a program's files, is the server's to fill in.
  template <typename T>
  void put(const std::shared_ptr<T>& pointer) {
    if (pointer)
      throw std::logic_error("a pointer cannot pass to another process");
  }
  template <typename T>
  void get(std::shared_ptr<T>& /*pointer*/) {}

  void put(const std::string& text) {
    put(text.size());
    write(text.data(), text.size());
  }
  void get(std::string& text) {
    text.resize(receive<std::size_t>());
    read(text.data(), text.size());
  }

  template <typename T>
  void put(const std::vector<T>& items) {
    put(items.size());
    if constexpr (IsPlain<T> && !std::is_same_v<T, bool>)
      write(items.data(), items.size() * sizeof(T));
    else
      for (const T& item : items)
        put(item);
  }
  template <typename T>
  void get(std::vector<T>& items) {
    items.resize(receive<std::size_t>());
    if constexpr (IsPlain<T> && !std::is_same_v<T, bool>)
      read(items.data(), items.size() * sizeof(T));
    else
      for (auto&& item : items)
        item = receive<T>();
  }

  template <typename T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item)
      put(*item);
  }
  template <typename T>
  void get(std::optional<T>& item) {
    if (receive<bool>())
      item = receive<T>();
  }

  template <typename Key, typename Value>
  void put(const std::map<Key, Value>& items) {
    put(std::vector<std::pair<Key, Value>>(items.begin(), items.end()));
  }
  template <typename Key, typename Value>
  void get(std::map<Key, Value>& items) {
    for (auto& item : receive<std::vector<std::pair<Key, Value>>>())
      items.insert(std::move(item));
  }

  void write(const void* data, std::size_t size);
  void read(void* data, std::size_t size);
  void flush();
  void writeThrough(const char* data, std::size_t size);
  std::size_t readSome(char* data, std::size_t size);
  void await(short events) const;

  int socket_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t consumed_ = 0;
  std::optional<Cancellation> cancellation_;
};

} // namespace wavelens
