// Identifiers, each a type of its own and always in host byte order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace osmlash {

enum class Guid : std::uint64_t {};
enum class Lid : std::uint16_t {};
enum class PortNumber : std::uint8_t {};
enum class Sl : std::uint8_t {};
enum class Vl : std::uint8_t {};

// Dense positions: of a node in a Fabric, and of a switch or a link in a SwitchGraph.
enum class NodeId : std::uint32_t {};
enum class SwitchId : std::uint32_t {};
enum class LinkId : std::uint32_t {};

inline constexpr PortNumber no_port{255};
inline constexpr SwitchId no_switch{UINT32_MAX};
inline constexpr LinkId no_link{UINT32_MAX};
inline constexpr Vl drop_vl{15};
inline constexpr unsigned sl_count = 16;

// Bit n stands for SL n.
using SlSet = std::uint16_t;

template <class Id>
constexpr std::underlying_type_t<Id> raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

// The ids from `first` up to but not including `last`, for range-based loops.
template <class Id>
class IdRange {
 public:
  struct Iterator {
    std::size_t position;
    Id operator*() const { return static_cast<Id>(position); }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };
  IdRange(std::size_t first, std::size_t last) : first_(first), last_(last) {}
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {last_}; }
  std::size_t size() const { return last_ - first_; }

 private:
  std::size_t first_;
  std::size_t last_;
};

// A vector that only one kind of id can index.
template <class Id, class T>
class IdVector : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  T& operator[](Id id) { return std::vector<T>::operator[](raw(id)); }
  const T& operator[](Id id) const { return std::vector<T>::operator[](raw(id)); }
  IdRange<Id> ids() const { return {0, this->size()}; }
};

}  // namespace osmlash
