// C++ that makes clang emit comdats, vtables, thunks, guards and exception handling.
struct Error { int code; };
void note(const char *, int);

struct Shape {
  virtual ~Shape() { note("shape", 0); }
  virtual double area() const = 0;
};
struct Named {
  virtual const char *name(int, ...) { return "named"; }
};
template <typename T, int Sides, void (*Log)(const char *, int)>
struct Polygon final : Named, Shape {
  T side;
  explicit Polygon(T side) : side(side) {
    if (side < 0) throw Error{Sides};
  }
  ~Polygon() override { Log("polygon", Sides); }
  double area() const override { return side * side * Sides; }
};

inline int counter = (note("start", 1), 2);
thread_local Polygon<int, 3, note> triangle(counter);

double measure(float side, double (Shape::*how)() const) noexcept(false) {
  static Polygon<float, 4, note> first(side);
  try {
    Shape *shape = new Polygon<float, 4, note>(side);
    auto twice = [&](auto factor) { return (shape->*how)() * factor; };
    double result = twice(2) + first.area() + triangle.area();
    if (dynamic_cast<Named *>(shape)) delete shape;
    return result;
  } catch (const Error &error) {
    return error.code;
  } catch (...) {
    note("unknown", 0);
    throw;
  }
}
