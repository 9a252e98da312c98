#pragma once

#include <concepts>
#include <memory>
#include <new>
#include <utility>

#include "lodestone/backend.hpp"

namespace lodestone {

/// What a kernel captures to reach a device object. It owns nothing, and only kernels may call
/// through it.
template <class T>
class DeviceRef {
 public:
  DeviceRef() = default;
  explicit DeviceRef(const T* object) : object_(object) {}

  KOKKOS_FUNCTION const T* operator->() const { return object_; }
  KOKKOS_FUNCTION const T& operator*() const { return *object_; }
  /// The address on the device, which the host may cast but not follow.
  KOKKOS_FUNCTION const T* get() const { return object_; }

 private:
  const T* object_ = nullptr;
};

namespace detail {

template <class T>
struct ConstructInKernel {
  T original;
  void* address;
  KOKKOS_FUNCTION void operator()(int /*only*/) const { new (address) T(original); }
};

template <class T>
struct DestroyInKernel {
  T* object;
  KOKKOS_FUNCTION void operator()(int /*only*/) const { object->T::~T(); }
};

template <class Device, class T>
void destroy_on_device(void* address) {
  Kokkos::parallel_for("lodestone::destroy_on_device",
                       Kokkos::RangePolicy<typename Device::execution_space>(0, 1),
                       DestroyInKernel<T>{static_cast<T*>(address)});
  Kokkos::fence();
  Kokkos::kokkos_free<typename Device::memory_space>(address);
}

/// Remembers the complete type, so the right destructor runs after conversion to a base.
using DeviceAllocation = std::unique_ptr<void, void (*)(void*)>;

/// Reaching a virtual base reads the object, which the host cannot do for a device pointer.
template <class Base, class Derived>
concept NonVirtualBaseOf =
    std::derived_from<Derived, Base> && requires(Base* base) { static_cast<Derived*>(base); };

}  // namespace detail

template <class T>
class DevicePtr;

template <class Device = Kokkos::DefaultExecutionSpace, class T>
DevicePtr<T> copy_for_device(const T& object);

/// Owns an object in device memory, and a host copy that keeps the object's Views alive. It has no
/// `->`: say `host()` or `device()`. Destroy it before Kokkos is finalised.
template <class T>
class DevicePtr {
 public:
  DevicePtr() = default;
  ~DevicePtr() = default;
  DevicePtr(const DevicePtr&) = delete;
  DevicePtr& operator=(const DevicePtr&) = delete;

  DevicePtr(DevicePtr&& other) noexcept { take(other); }

  template <class Derived>
    requires detail::NonVirtualBaseOf<T, Derived>
  DevicePtr(DevicePtr<Derived>&& other) noexcept {
    take(other);
  }

  DevicePtr& operator=(DevicePtr&& other) noexcept {
    take(other);
    return *this;
  }

  explicit operator bool() const { return object_ != nullptr; }

  /// The host copy, for calls outside kernels.
  const T& host() const { return *host_; }
  DeviceRef<T> device() const { return DeviceRef<T>(object_); }

 private:
  template <class>
  friend class DevicePtr;
  template <class Device, class U>
  friend DevicePtr<U> copy_for_device(const U& object);

  // The device object goes first, here and in the destructor: it may still use the Views.
  template <class U>
  void take(DevicePtr<U>& other) {
    allocation_ = std::move(other.allocation_);
    host_ = std::move(other.host_);
    object_ = std::exchange(other.object_, nullptr);
  }

  std::shared_ptr<const T> host_;
  detail::DeviceAllocation allocation_{nullptr, nullptr};
  const T* object_ = nullptr;
};

/// Copy-constructs `object` inside a kernel, so that its virtual functions are the device's.
template <class Device, class T>
DevicePtr<T> copy_for_device(const T& object) {
  DevicePtr<T> result;
  const auto copy = std::make_shared<T>(object);
  if constexpr (requires { note_overrides(*copy); }) {
    note_overrides(*copy);  // a base class's one chance to see the derived type
  }
  result.host_ = copy;
  void* address =
      Kokkos::kokkos_malloc<typename Device::memory_space>("lodestone::module", sizeof(T));
  Kokkos::parallel_for("lodestone::copy_for_device",
                       Kokkos::RangePolicy<typename Device::execution_space>(0, 1),
                       detail::ConstructInKernel<T>{*copy, address});
  Kokkos::fence();
  result.allocation_ = {address, &detail::destroy_on_device<Device, T>};
  result.object_ = static_cast<const T*>(address);
  return result;
}

}  // namespace lodestone
